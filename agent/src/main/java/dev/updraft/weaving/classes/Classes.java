package dev.updraft.weaving.classes;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.ref.SoftReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/**
 * Access to the code and the data of loaded classes. No method initialises a class, and none keeps
 * one from being unloaded. Any thread may call, but not from within a class file transformer.
 *
 * <p>The code is what the JVM runs after all other agents have transformed it, but without this
 * agent's weaving. If that cannot be known for a class, it has no declaration and no code here.
 * Parsed classes are held only softly.
 */
public final class Classes implements AutoCloseable {
  private static final String MISC = "jdk.internal.misc";
  private static final String INVOKE = "java.lang.invoke";

  private final LambdaClasses lambdas = new LambdaClasses(this);
  private final Resolution resolution = new Resolution(this);
  private final Initialisers initialisers = new Initialisers(this);
  private final AtomicLong generation = new AtomicLong();
  private final @Nullable LiveClassFiles live;
  private final Consumer<Class<?>> listener = this::forget;
  private final ClassValue<CachedClass> cache =
      new ClassValue<>() {
        @Override
        protected CachedClass computeValue(Class<?> type) {
          return new CachedClass();
        }
      };

  private static final class CachedClass {
    final Map<String, FieldReader> readers = new ConcurrentHashMap<>();
    volatile @Nullable SoftReference<Parsed> parsed;

    /**
     * Whether the class's code has been handed out, so that something may depend on it even after
     * the tree has been collected.
     */
    boolean asked;

    int redefinitions;

    @Nullable Parsed find() {
      SoftReference<Parsed> soft = parsed;
      return soft == null ? null : soft.get();
    }
  }

  /** It is empty if the class's code cannot be known. */
  private record Parsed(Optional<ParsedClass> content) {}

  private Classes(@Nullable LiveClassFiles live) {
    this.live = live;
  }

  /**
   * Reads code from the JVM itself. The first call in a JVM must be given the instrumentation of
   * the agent that has started last.
   */
  public static Classes of(Instrumentation instrumentation) {
    // The agent has a class loader of its own, so no class of the application is in its module.
    Module agent = Classes.class.getModule();
    Module base = Object.class.getModule();
    if (!base.isExported(MISC, agent) || !base.isOpen(INVOKE, agent)) {
      Set<Module> only = Set.of(agent);
      instrumentation.redefineModule(
          base, Set.of(), Map.of(MISC, only), Map.of(INVOKE, only), Set.of(), Map.of());
    }
    // This initialises JdkInternals now, because that must not first happen inside a transformer.
    JdkInternals.trusted();
    LiveClassFiles live = LiveClassFiles.of(instrumentation);
    Classes classes = new Classes(live);
    live.listen(classes.listener);
    return classes;
  }

  /** Reads code from class files. Needs {@code --add-opens java.base/java.lang.invoke}. */
  public static Classes withoutAgent() {
    return new Classes(null);
  }

  /** The file that a class was presumably loaded from. Other agents may have changed the class. */
  public static Optional<byte[]> classFile(Class<?> type) {
    return ClassFiles.resource(type);
  }

  /**
   * A counter that grows whenever a class whose code was handed out is redefined. Caches compare it
   * to find out that they are stale.
   */
  public long generation() {
    return generation.get();
  }

  /**
   * Whether another agent or a debugger may have changed a class of the JDK, so that what is
   * otherwise known of its methods no longer holds. A later change shows in {@link #generation}.
   */
  public boolean isAltered(Class<?> jdkClass) {
    CachedClass known = cache.get(jdkClass);
    synchronized (known) {
      known.asked = true;
    }
    return live != null && live.isAltered(jdkClass);
  }

  /** Whether this thread can use a class without starting or awaiting its initialiser. */
  public boolean initialised(Class<?> type) {
    return fullyInitialised(type)
        || StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(
                frames ->
                    frames.anyMatch(
                        frame ->
                            frame.getDeclaringClass() == type
                                && frame.getMethodName().equals("<clinit>")));
  }

  /** Whether a class's initialiser has finished, which holds for every thread and for good. */
  public boolean fullyInitialised(Class<?> type) {
    boolean finished = JdkInternals.fullyInitialised(type);
    if (finished) {
      initialisers.noteFinished(type);
    }
    return finished;
  }

  /**
   * Grows whenever {@link #fullyInitialised} first finds that an initialiser of the program's has
   * finished.
   */
  public long initialisersSeen() {
    return initialisers.count();
  }

  /** The class or the array class that a name in the code of {@code from} means. May load it. */
  public Optional<Class<?>> find(Class<?> from, String internalName) {
    if (from.isHidden() && internalName.equals(Type.getInternalName(from))) {
      return Optional.of(from);
    }
    try {
      return Optional.of(
          Class.forName(internalName.replace('/', '.'), false, from.getClassLoader()));
    } catch (ClassNotFoundException | LinkageError e) {
      return Optional.empty();
    }
  }

  /**
   * As {@link #find}, but only if the loader of {@code from} has loaded or resolved the class
   * already.
   */
  public Optional<Class<?>> findLoaded(Class<?> from, String internalName) {
    ClassLoader loader = from.getClassLoader();
    return loader == null || internalName.startsWith("java/")
        ? find(Object.class, internalName).or(() -> find(from, internalName))
        : Optional.ofNullable(JdkInternals.loadedBy(loader, internalName.replace('/', '.')));
  }

  /**
   * Returns a class as it was before weaving. Only {@link #code} gives the instructions of its
   * methods. The node is shared and must not be changed.
   */
  public Optional<ClassNode> declaration(Class<?> type) {
    return parsed(type).content().map(found -> found.declaration);
  }

  /**
   * The method that exactly this class declares. A lambda's class has code too: it loads the
   * captured fields and calls the implementation.
   */
  public Optional<MethodCode> code(Class<?> owner, String name, String descriptor) {
    return parsed(owner).content().flatMap(found -> found.code(name + descriptor));
  }

  /** The code of those of a class's own methods whose names pass a test. */
  public List<MethodCode> methods(Class<?> owner, Predicate<String> named) {
    return declaration(owner).stream()
        .flatMap(type -> type.methods.stream())
        .filter(method -> named.test(method.name))
        .flatMap(method -> code(owner, method.name, method.desc).stream())
        .toList();
  }

  /** The method that {@code invokestatic} runs, or that another call starts its search from. */
  public Optional<MethodCode> resolve(Class<?> owner, String name, String descriptor) {
    return resolution.resolve(owner, name, descriptor);
  }

  /** The method that {@code invokespecial} runs in the code of {@code caller}. */
  public Optional<MethodCode> resolveSpecial(
      Class<?> caller, Class<?> owner, String name, String descriptor) {
    boolean toSuper =
        !name.equals("<init>") && !owner.isInterface() && owner != caller && !caller.isInterface();
    return resolve(toSuper ? caller.getSuperclass() : owner, name, descriptor);
  }

  /** The method that {@code invokevirtual} or {@code invokeinterface} runs for a receiver. */
  public Optional<MethodCode> resolveVirtual(
      Class<?> receiver, Class<?> owner, String name, String descriptor) {
    return resolution.select(receiver, owner, name, descriptor);
  }

  /** The field, declared or inherited, that an instruction names. */
  public Optional<FieldReader> field(Class<?> owner, String name, String descriptor) {
    return resolution.field(owner, name, descriptor).flatMap(this::reader);
  }

  /**
   * As {@link #field}, but it returns only the declaration, and so does not load the field's type.
   */
  public Optional<DeclaredField> declaredField(Class<?> owner, String name, String descriptor) {
    return resolution.field(owner, name, descriptor);
  }

  /** A field and the class that declares it. */
  public record DeclaredField(Class<?> owner, FieldNode field) {}

  /** What the class of a lambda or of a method reference calls; empty for any other class. */
  public Optional<Lambda> lambda(Class<?> type) {
    LambdaClasses.Target target =
        LambdaClasses.isLambda(type) ? lambdas.target(type).orElse(null) : null;
    if (target == null) {
      return Optional.empty();
    }
    List<FieldReader> captures = new ArrayList<>();
    for (Field field : LambdaClasses.captures(type)) {
      captures.add(field(type, field.getName(), Type.getDescriptor(field.getType())).orElseThrow());
    }
    return Optional.of(
        new Lambda(
            target.methodName(),
            target.kind(),
            target.owner(),
            target.name(),
            target.descriptor(),
            captures));
  }

  /** A lookup that may reach any member of any class. Never hand it to the application. */
  public MethodHandles.Lookup trustedLookup() {
    return JdkInternals.trusted();
  }

  /** Sets the agent's transformer, or removes it. */
  public void rewriteWith(@Nullable ClassRewriter rewriter) {
    if (live != null) {
      live.setRewriter(rewriter);
    }
  }

  /**
   * Retransforms a class, so that the {@link ClassRewriter}, if there is one, rewrites it again.
   * Returns false and leaves the class as it was if its code is unknown, if reflection would lose
   * anything or if the JVM refuses.
   */
  public boolean retransform(Class<?> type) {
    return live != null && live.retransform(type);
  }

  /** Whether new calls into a class run the definition that a {@link ClassRewriter} was given. */
  public boolean runs(Class<?> type, StoredBytes definition) {
    return live != null && live.runs(type, definition);
  }

  @Override
  public void close() {
    if (live != null) {
      live.stopListening(listener);
    }
  }

  private Optional<FieldReader> reader(DeclaredField declared) {
    FieldNode field = declared.field();
    Map<String, FieldReader> readers = cache.get(declared.owner()).readers;
    String key = field.name + ";" + field.desc;
    if (!readers.containsKey(key)) {
      Class<?> array = find(declared.owner(), "[" + field.desc).orElse(null);
      if (array == null) {
        return Optional.empty();
      }
      try {
        readers.putIfAbsent(
            key,
            new FieldReader(
                trustedLookup(),
                declared.owner(),
                field.name,
                lambdas.capturedName(declared.owner(), field.name),
                array.getComponentType(),
                field.access));
      } catch (ReflectiveOperationException | LinkageError e) {
        return Optional.empty();
      }
    }
    return Optional.ofNullable(readers.get(key));
  }

  private void forget(Class<?> type) {
    CachedClass known = cache.get(type);
    synchronized (known) {
      known.redefinitions++;
      known.parsed = null;
      if (known.asked) {
        known.asked = false;
        generation.incrementAndGet();
      }
    }
  }

  private Parsed parsed(Class<?> type) {
    CachedClass known = cache.get(type);
    Parsed parsed = known.find();
    while (parsed == null) {
      int before;
      synchronized (known) {
        known.asked = true;
        before = known.redefinitions;
      }
      // Reading a class takes the JVM's own locks, so no lock is held meanwhile.
      Parsed fresh = new Parsed(parse(type));
      synchronized (known) {
        parsed = known.find();
        if (parsed == null && known.redefinitions == before) {
          parsed = fresh;
          known.parsed = new SoftReference<>(fresh);
        }
      }
    }
    return parsed;
  }

  private Optional<ParsedClass> parse(Class<?> type) {
    if (LambdaClasses.isLambda(type)) {
      return Optional.of(ParsedClass.ofTree(type, lambdas.rebuild(type)));
    }
    ClassFiles files = live == null ? ClassFiles::resource : live;
    return type.isArray() || type.isPrimitive()
        ? Optional.empty()
        : files.read(type).map(bytes -> ParsedClass.ofFile(type, bytes));
  }
}
