package dev.updraft.classes;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The code and the data of loaded classes. No method initialises a class, and none keeps one from
 * being unloaded. Any thread may call, but not from within a class file transformer.
 */
public final class Classes implements AutoCloseable {
  private final Internals internals = new Internals();
  private final LambdaClasses lambdas = new LambdaClasses(this, internals);
  private final Resolution resolution = new Resolution(this);
  private final Initialisers initialisers = new Initialisers(this);
  private final AtomicLong generation = new AtomicLong();
  private final @Nullable LiveClassFiles live;
  private final ClassValue<Facts> facts =
      new ClassValue<>() {
        @Override
        protected Facts computeValue(Class<?> type) {
          return new Facts();
        }
      };

  private static final class Facts {
    final Map<String, FieldReader> readers = new ConcurrentHashMap<>();
    volatile @Nullable Parsed parsed;
  }

  private record Parsed(@Nullable ClassNode node, Map<String, Code> methods) {}

  private Classes(@Nullable Instrumentation instrumentation) {
    live = instrumentation == null ? null : new LiveClassFiles(instrumentation, this::forget);
  }

  /** Reads code from the JVM itself. Call this before any transformer of the agent is added. */
  public static Classes of(Instrumentation instrumentation) {
    Internals.openToAgent(instrumentation);
    Classes classes = new Classes(instrumentation);
    if (classes.live != null) {
      classes.live.open();
    }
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

  /** Changes when a class whose code was handed out is redefined. */
  public long generation() {
    return generation.get();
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
    boolean finished = internals.fullyInitialised(type);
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

  /** As {@link #find}, but only if the loader of {@code from} has met the class already. */
  public Optional<Class<?>> findLoaded(Class<?> from, String internalName) {
    ClassLoader loader = from.getClassLoader();
    return loader == null || internalName.startsWith("java/")
        ? find(Object.class, internalName).or(() -> find(from, internalName))
        : Optional.ofNullable(internals.loadedBy(loader, internalName.replace('/', '.')));
  }

  /** A class before weaving, without frames. The node is shared: do not change it. */
  public Optional<ClassNode> declaration(Class<?> type) {
    return Optional.ofNullable(parsed(type).node());
  }

  /**
   * The method that exactly this class declares. A lambda's class has code too: it loads the
   * captured fields and calls the implementation.
   */
  public Optional<Code> code(Class<?> owner, String name, String descriptor) {
    return Optional.ofNullable(parsed(owner).methods().get(name + descriptor));
  }

  /** The method that {@code invokestatic} runs, or that another call starts its search from. */
  public Optional<Code> resolve(Class<?> owner, String name, String descriptor) {
    return resolution.resolve(owner, name, descriptor);
  }

  /** The method that {@code invokespecial} runs in the code of {@code caller}. */
  public Optional<Code> resolveSpecial(
      Class<?> caller, Class<?> owner, String name, String descriptor) {
    boolean toSuper =
        !name.equals("<init>") && !owner.isInterface() && owner != caller && !caller.isInterface();
    return resolve(toSuper ? caller.getSuperclass() : owner, name, descriptor);
  }

  /** The method that {@code invokevirtual} or {@code invokeinterface} runs for a receiver. */
  public Optional<Code> resolveVirtual(
      Class<?> receiver, Class<?> owner, String name, String descriptor) {
    return resolution.select(receiver, owner, name, descriptor);
  }

  /** The field, declared or inherited, that an instruction names. */
  public Optional<FieldReader> field(Class<?> owner, String name, String descriptor) {
    return resolution.field(owner, name, descriptor).flatMap(this::reader);
  }

  /** As {@link #field}, but loads no class: the declaration only. */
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
    return internals.trusted();
  }

  /** Has the agent's transformers rewrite a class. Its original code stays the same. */
  public boolean retransform(Class<?> type) {
    return live != null && live.retransform(type);
  }

  /** Whether the retransformation under way on this thread only serves to read the class. */
  public boolean isReading(Class<?> type) {
    return live != null && live.isReading(type);
  }

  @Override
  public void close() {
    if (live != null) {
      live.close();
    }
  }

  private Optional<FieldReader> reader(DeclaredField declared) {
    FieldNode field = declared.field();
    Map<String, FieldReader> readers = facts.get(declared.owner()).readers;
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
                array.getComponentType(),
                field.access));
      } catch (ReflectiveOperationException | LinkageError e) {
        return Optional.empty();
      }
    }
    return Optional.ofNullable(readers.get(key));
  }

  private void forget(Class<?> type) {
    Facts known = facts.get(type);
    if (known.parsed != null) {
      known.parsed = null;
      generation.incrementAndGet();
    }
  }

  private Parsed parsed(Class<?> type) {
    Facts known = facts.get(type);
    Parsed parsed = known.parsed;
    if (parsed != null) {
      return parsed;
    }
    // Reading a class takes the JVM's own locks, so no lock is held meanwhile.
    Parsed fresh = parse(type);
    synchronized (known) {
      parsed = known.parsed;
      if (parsed == null) {
        parsed = fresh;
        known.parsed = fresh;
      }
      return parsed;
    }
  }

  private Parsed parse(Class<?> type) {
    ClassNode node;
    if (LambdaClasses.isLambda(type)) {
      node = lambdas.rebuild(type);
    } else {
      ClassFiles files = live == null ? ClassFiles::resource : live;
      byte[] bytes = type.isArray() || type.isPrimitive() ? null : files.read(type).orElse(null);
      if (bytes == null) {
        return new Parsed(null, Map.of());
      }
      node = new ClassNode();
      new ClassReader(bytes).accept(node, ClassReader.SKIP_FRAMES);
    }
    Map<String, Code> methods = new HashMap<>();
    for (MethodNode method : node.methods) {
      if (method.instructions.size() > 0) {
        // The list numbers its instructions on first use, which threads must not race to do.
        method.instructions.get(0);
      }
      methods.put(method.name + method.desc, new Code(type, method));
    }
    return new Parsed(node, methods);
  }
}
