package dev.updraft.classes;

import java.lang.invoke.MethodHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.HashSet;
import java.util.Set;

/**
 * A class file that cannot be read again, kept outside the heap for as long as this object lives. A
 * direct buffer would count against the program's {@code -XX:MaxDirectMemorySize}.
 */
public final class StoredBytes {
  private static final ReferenceQueue<StoredBytes> COLLECTED = new ReferenceQueue<>();
  private static final Set<Block> BLOCKS = new HashSet<>();
  private static final Object UNSAFE = Internals.unsafe();
  private static final MethodHandle ALLOCATE = method("allocateMemory", long.class, long.class);
  private static final MethodHandle COPY =
      method(
          "copyMemory", void.class, Object.class, long.class, Object.class, long.class, long.class);
  private static final long FIRST_ELEMENT = firstElement();

  private final long address;
  private final int length;

  private static final class Block extends PhantomReference<StoredBytes> {
    final long address;

    Block(StoredBytes owner) {
      super(owner, COLLECTED);
      address = owner.address;
    }
  }

  StoredBytes(byte[] bytes) {
    length = bytes.length;
    try {
      freeCollected();
      address = (long) ALLOCATE.invokeExact(UNSAFE, (long) length);
      COPY.invokeExact(UNSAFE, (Object) bytes, FIRST_ELEMENT, (Object) null, address, (long) length);
    } catch (Throwable e) {
      throw Internals.unexpected(e);
    }
    synchronized (BLOCKS) {
      BLOCKS.add(new Block(this));
    }
  }

  /** A new copy on the heap. */
  public byte[] get() {
    byte[] bytes = new byte[length];
    try {
      COPY.invokeExact(UNSAFE, (Object) null, address, (Object) bytes, FIRST_ELEMENT, (long) length);
    } catch (Throwable e) {
      throw Internals.unexpected(e);
    } finally {
      Reference.reachabilityFence(this);
    }
    return bytes;
  }

  private static void freeCollected() throws Throwable {
    for (Reference<?> gone = COLLECTED.poll(); gone != null; gone = COLLECTED.poll()) {
      synchronized (BLOCKS) {
        BLOCKS.remove(gone);
      }
      method("freeMemory", void.class, long.class).invokeExact(UNSAFE, ((Block) gone).address);
    }
  }

  private static MethodHandle method(String name, Class<?> result, Class<?>... parameters) {
    return Internals.method(UNSAFE.getClass(), name, result, parameters);
  }

  /** The constant is an int in some JDKs and a long in others. */
  private static long firstElement() {
    try {
      return UNSAFE.getClass().getField("ARRAY_BYTE_BASE_OFFSET").getLong(null);
    } catch (ReflectiveOperationException e) {
      throw Internals.unexpected(e);
    }
  }
}
