package dev.updraft.classes;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * Asks the JVM for a class's bytes, and notices when another agent or a debugger replaces them.
 *
 * <p>The JVM shows the bytes only to a transformer. A retransformation that succeeded would throw
 * away compiled code and leave the class's running frames in the interpreter for good, so this one
 * is made to fail: it adds a field, which the JVM refuses before it has changed anything.
 */
final class LiveClassFiles implements ClassFiles, ClassFileTransformer {
  private final Instrumentation instrumentation;
  private final Consumer<Class<?>> redefined;
  private final ThreadLocal<@Nullable Request> requests = new ThreadLocal<>();

  private static final class Request {
    final Class<?> type;
    final boolean onlyReads;
    byte @Nullable [] bytes;

    Request(Class<?> type, boolean onlyReads) {
      this.type = type;
      this.onlyReads = onlyReads;
    }
  }

  LiveClassFiles(Instrumentation instrumentation, Consumer<Class<?>> redefined) {
    this.instrumentation = instrumentation;
    this.redefined = redefined;
  }

  void open() {
    instrumentation.addTransformer(this, true);
  }

  void close() {
    instrumentation.removeTransformer(this);
  }

  @Override
  public Optional<byte[]> read(Class<?> type) {
    Request request = new Request(type, true);
    submit(request);
    return Optional.ofNullable(request.bytes);
  }

  boolean retransform(Class<?> type) {
    return submit(new Request(type, false));
  }

  boolean isReading(Class<?> type) {
    Request request = requests.get();
    return request != null && request.type == type && request.onlyReads;
  }

  private boolean submit(Request request) {
    Request outer = requests.get();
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
      requests.set(outer);
    }
  }

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> type,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    // A class that loads in the middle of a retransformation can arrive with the other's Class.
    if (type == null || !type.getName().replace('.', '/').equals(name)) {
      return null;
    }
    Request request = requests.get();
    if (request == null || request.type != type) {
      redefined.accept(type);
      return null;
    }
    if (!request.onlyReads) {
      return null;
    }
    request.bytes = bytes;
    return withAnotherField(bytes);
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
