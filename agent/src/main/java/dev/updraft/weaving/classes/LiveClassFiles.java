package dev.updraft.weaving.classes;

import dev.updraft.weaving.classes.Definitions.Definition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * Tracks which bytes each class runs, and hands them to the agent's {@link ClassRewriter}. A JVM
 * has one instance, which continues after a detach so that the next attach knows what has happened
 * since.
 *
 * <p>Where {@link Definitions} has nothing, the JVM is asked, but it gives the bytes only to a
 * transformer. A retransformation that succeeded would throw away compiled code and leave running
 * frames in the interpreter for good. So this one is made to fail: it adds a field, which the JVM
 * refuses before it has changed anything.
 *
 * <p>Other agents take no part in this agent's retransformations. They might transform the class
 * differently than before, and that would change the program.
 */
final class LiveClassFiles implements ClassFiles, TransformerChain.LastStep {
  private static @Nullable LiveClassFiles instance;

  private final Instrumentation instrumentation;
  private final Definitions definitions = new Definitions();
  private final InitialBytes initialBytes = new InitialBytes();
  private final ThreadLocal<@Nullable Request> requests = new ThreadLocal<>();
  private final List<Consumer<Class<?>>> listeners = new CopyOnWriteArrayList<>();
  private final ClassLoader platform = ClassLoader.getPlatformClassLoader();
  private final @Nullable ClassLoader own = LiveClassFiles.class.getClassLoader();
  private volatile @Nullable ClassRewriter rewriter;

  /** A retransformation that this thread has started. */
  private static final class Request {
    final Class<?> type;

    /** The definition to rewrite, or null to read the class only. */
    final @Nullable Found rewritten;

    /** The same bytes, with the data for reflection restored by {@link ReflectionData}. */
    byte @Nullable [] complete;

    @Nullable Found found;
    boolean submitted;

    Request(Class<?> type, @Nullable Found rewritten) {
      this.type = type;
      this.rewritten = rewritten;
    }
  }

  /**
   * A definition together with a strong reference to its bytes, which keeps them from being
   * collected.
   */
  private final class Found implements Supplier<StoredBytes> {
    final @Nullable ClassLoader loader;
    final String name;
    final Definition definition;
    final byte[] bytes;

    Found(@Nullable ClassLoader loader, String name, Definition definition, byte[] bytes) {
      this.loader = loader;
      this.name = name;
      this.definition = definition;
      this.bytes = bytes;
    }

    @Override
    public StoredBytes get() {
      return definitions.store(loader, name, definition, bytes);
    }
  }

  private LiveClassFiles(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  /** The first call must come from the agent that has started last. */
  static synchronized LiveClassFiles of(Instrumentation instrumentation) {
    if (instance == null) {
      LiveClassFiles files = new LiveClassFiles(instrumentation);
      TransformerChain.install(instrumentation, files);
      instance = files;
    }
    return instance;
  }

  /** Adds a listener, which is told of a class before that class gets other code. */
  void listen(Consumer<Class<?>> listener) {
    listeners.add(listener);
  }

  void stopListening(Consumer<Class<?>> listener) {
    listeners.remove(listener);
    if (listeners.isEmpty()) {
      definitions.dropRecent();
    }
  }

  void setRewriter(@Nullable ClassRewriter rewriter) {
    this.rewriter = rewriter;
  }

  @Override
  public Optional<byte[]> read(Class<?> type) {
    Found found = find(type);
    return found == null ? Optional.empty() : Optional.of(found.bytes);
  }

  boolean runs(Class<?> type, StoredBytes bytes) {
    if (definitions.isPending(type)) {
      find(type);
    }
    Definition definition = definitions.of(type);
    return definition != null && definition.stored() == bytes;
  }

  /**
   * Whether another agent may have changed a class. It is valid only for a class that is never
   * woven, because weaving also stores a definition.
   */
  boolean isAltered(Class<?> type) {
    Definition definition = definitions.of(type);
    return definition == Definitions.UNKNOWN
        || (definition != null && definition.stored() != null)
        || JdkInternals.redefinitions(type) > 0;
  }

  boolean retransform(Class<?> type) {
    Found found = find(type);
    byte[] complete = found == null ? null : ReflectionData.complete(type, found.bytes);
    if (complete == null) {
      return false;
    }
    Request request = new Request(type, found);
    request.complete = complete;
    return submit(request) && request.submitted;
  }

  private @Nullable Found find(Class<?> type) {
    Found kept = kept(type);
    if (kept != null
        || (definitions.of(type) == Definitions.UNKNOWN && !definitions.isPending(type))) {
      return kept;
    }
    Request request = new Request(type, null);
    submit(request);
    return request.found;
  }

  private @Nullable Found kept(Class<?> type) {
    Definition definition = definitions.of(type);
    byte[] bytes = definition == null ? null : definition.bytes();
    if (definition == null
        || bytes == null
        || (definition.stored() == null && !hasConstantsOf(type, bytes))) {
      return null;
    }
    return new Found(type.getClassLoader(), Definitions.nameOf(type), definition, bytes);
  }

  /**
   * Compares the sizes of the constant pools. That detects most changes that no transformer here
   * has seen: those of a native agent, and those from before an attach.
   */
  private static boolean hasConstantsOf(Class<?> type, byte[] bytes) {
    int constants = (bytes[8] & 0xFF) << 8 | (bytes[9] & 0xFF);
    return constants == JdkInternals.constantCount(type);
  }

  private boolean submit(Request request) {
    if (!instrumentation.isModifiableClass(request.type) || isInTransformation()) {
      return false;
    }
    requests.set(request);
    try {
      instrumentation.retransformClasses(request.type);
      return true;
    } catch (UnmodifiableClassException
        | UnsupportedOperationException
        | LinkageError
        | InternalError refused) {
      return false;
    } finally {
      requests.remove();
    }
  }

  /**
   * Whether the caller is woven code that a transformer or a verifier's class loader has called. No
   * retransformation may start then, because the JVM would neither wait for this thread's
   * unfinished redefinition nor call the agent that is already running.
   */
  private static boolean isInTransformation() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(LiveClassFiles::isTransforming));
  }

  private static boolean isTransforming(StackWalker.StackFrame frame) {
    return frame.getClassName().equals("sun.instrument.InstrumentationImpl")
        && !frame.getMethodName().startsWith("loadClassAnd");
  }

  @Override
  public boolean isOwn(Class<?> type) {
    Request request = requests.get();
    return request != null && request.type == type;
  }

  @Override
  public byte @Nullable [] start(Class<?> type, byte[] bytes) {
    try {
      definitions.settle(type);
      Definition current = definitions.of(type);
      // A woven class always has stored bytes, so one without them needs no correction.
      if (current == null || (current.stored() == null && current != Definitions.UNKNOWN)) {
        return null;
      }
      initialBytes.settle(type);
      return isOwn(type) ? null : initialBytes.of(type, bytes);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      // The other agents must still have their turn.
      return null;
    }
  }

  @Override
  public byte @Nullable [] finish(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> type,
      byte[] bytes,
      boolean changed) {
    Request request = type == null ? null : requests.get();
    if (request != null && request.type == type) {
      return answer(request, bytes);
    }
    try {
      if (type != null) {
        return redefining(type, bytes);
      } else if (loader != null && loader != platform && loader != own) {
        return loading(loader, name == null ? nameIn(bytes) : name, bytes, changed);
      } else if (changed) {
        missed(loader, name, null, bytes);
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      if (changed || type != null) {
        missed(loader, name, type, bytes);
      }
    }
    return null;
  }

  @Override
  public void missed(
      @Nullable ClassLoader loader, @Nullable String name, @Nullable Class<?> type, byte[] bytes) {
    try {
      definitions.markUnknown(loader, name == null ? nameIn(bytes) : name);
      if (type != null) {
        notifyListeners(type);
      }
    } catch (RuntimeException notAClassFile) {
      // The JVM will refuse it too.
      return;
    }
  }

  private byte @Nullable [] loading(
      ClassLoader loader, String name, byte[] bytes, boolean changed) {
    // The JVM will refuse a second class of the same name.
    if ((!changed && listeners.isEmpty())
        || JdkInternals.loadedBy(loader, name.replace('/', '.')) != null) {
      return null;
    }
    Definition definition = definitions.loading(loader, name, bytes);
    if (definition == Definitions.UNKNOWN) {
      // The class's code counts as unknown, so it will not be analysed, but it still needs its
      // guards. They are woven for exactly these bytes.
      return rewrite(loader, name, null, bytes, () -> new StoredBytes(bytes));
    }
    Found found = new Found(loader, name, definition, bytes);
    if (changed) {
      var unused = found.get();
    }
    return rewrite(loader, name, null, bytes, found);
  }

  private byte @Nullable [] redefining(Class<?> type, byte[] bytes) {
    String name = Definitions.nameOf(type);
    definitions.settle(type);
    Found found = kept(type);
    if (found != null && Arrays.equals(found.bytes, bytes)) {
      var unused = found.get();
    } else {
      found = new Found(type.getClassLoader(), name, definitions.propose(type, bytes), bytes);
      notifyListeners(type);
    }
    return name.equals(InstrumentPatch.PATCHED)
        ? InstrumentPatch.apply(bytes)
        : rewrite(type.getClassLoader(), name, type, bytes, found);
  }

  /**
   * Returns the bytes for a retransformation that this agent has requested. {@code supplied} is the
   * class as it was before any transformer that can retransform.
   */
  private byte[] answer(Request request, byte[] supplied) {
    Class<?> type = request.type;
    try {
      definitions.settle(type);
      Found found = kept(type);
      Definition known = definitions.of(type);
      if (found == null
          && known != Definitions.UNKNOWN
          && JdkInternals.redefinitions(type) <= 0
          && hasConstantsOf(type, supplied)) {
        found =
            new Found(
                type.getClassLoader(),
                Definitions.nameOf(type),
                definitions.supplied(type, supplied),
                supplied);
      }
      request.found = found;
      Found wanted = request.rewritten;
      byte[] complete = request.complete;
      // Another agent may have redefined the class since this thread read it.
      if (wanted != null && complete != null && found != null && isSame(wanted, found)) {
        StoredBytes stored =
            definitions.store(found.loader, found.name, found.definition, complete);
        ClassRewriter current = rewriter;
        byte[] rewritten =
            current == null || found.loader == null
                ? null
                : current.rewrite(found.loader, found.name, type, complete, () -> stored);
        request.submitted = true;
        return rewritten == null ? complete : rewritten;
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      request.submitted = false;
    }
    return withAnotherField(supplied);
  }

  private static boolean isSame(Found one, Found other) {
    return one.definition == other.definition || Arrays.equals(one.bytes, other.bytes);
  }

  private byte @Nullable [] rewrite(
      @Nullable ClassLoader loader,
      String name,
      @Nullable Class<?> type,
      byte[] bytes,
      Supplier<StoredBytes> stored) {
    ClassRewriter current = rewriter;
    try {
      byte[] rewritten =
          current == null || loader == null
              ? null
              : current.rewrite(loader, name, type, bytes, stored);
      if (rewritten != null) {
        var unused = stored.get();
      }
      return rewritten;
    } catch (RuntimeException | LinkageError | VirtualMachineError reported) {
      return null;
    }
  }

  private void notifyListeners(Class<?> type) {
    for (Consumer<Class<?>> listener : listeners) {
      listener.accept(type);
    }
  }

  private static String nameIn(byte[] bytes) {
    return new ClassReader(bytes).getClassName();
  }

  private static byte[] withAnotherField(byte[] bytes) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(writer, 0);
    int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_FINAL;
    writer.visitField(access, "updraft$refused", "I", null, null).visitEnd();
    return writer.toByteArray();
  }
}
