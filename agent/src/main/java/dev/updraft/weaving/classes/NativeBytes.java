package dev.updraft.weaving.classes;

import java.lang.invoke.MethodHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Bytes in native memory, which is freed some time after this object has been collected. A direct
 * buffer would count against the program's {@code -XX:MaxDirectMemorySize}.
 */
final class NativeBytes implements Supplier<byte[]> {
  private static final ReferenceQueue<NativeBytes> COLLECTED = new ReferenceQueue<>();
  private static final Set<Block> BLOCKS = new HashSet<>();
  private static volatile @Nullable Memory found;

  private final Memory memory = memory();
  private final long address;
  private final int length;

  /** The calls of {@code Unsafe}, and the offset of a byte array's first element. */
  private record Memory(MethodHandle allocate, MethodHandle copy, MethodHandle free, long first) {}

  private static final class Block extends PhantomReference<NativeBytes> {
    final long address;

    Block(NativeBytes owner) {
      super(owner, COLLECTED);
      address = owner.address;
    }
  }

  NativeBytes(byte[] bytes) {
    length = bytes.length;
    try {
      for (Reference<?> gone = COLLECTED.poll(); gone != null; gone = COLLECTED.poll()) {
        synchronized (BLOCKS) {
          BLOCKS.remove(gone);
        }
        memory.free().invokeExact(((Block) gone).address);
      }
      address = (long) memory.allocate().invokeExact((long) length);
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    }
    synchronized (BLOCKS) {
      BLOCKS.add(new Block(this));
    }
    copy(bytes, memory.first(), null, address);
  }

  /** A new copy on the heap. */
  @Override
  public byte[] get() {
    byte[] bytes = new byte[length];
    copy(null, address, bytes, memory.first());
    return bytes;
  }

  private void copy(@Nullable Object from, long source, @Nullable Object to, long target) {
    try {
      memory.copy().invokeExact(from, source, to, target, (long) length);
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private static Memory memory() {
    Memory known = found;
    if (known != null) {
      return known;
    }
    Object unsafe = JdkInternals.unsafe();
    Class<?> type = unsafe.getClass();
    Class<?>[] ends = {Object.class, long.class, Object.class, long.class, long.class};
    try {
      known =
          new Memory(
              JdkInternals.method(type, "allocateMemory", long.class, long.class).bindTo(unsafe),
              JdkInternals.method(type, "copyMemory", void.class, ends).bindTo(unsafe),
              JdkInternals.method(type, "freeMemory", void.class, long.class).bindTo(unsafe),
              // The constant is an int in some JDKs and a long in others.
              type.getField("ARRAY_BYTE_BASE_OFFSET").getLong(null));
    } catch (ReflectiveOperationException e) {
      throw JdkInternals.unexpected(e);
    }
    found = known;
    return known;
  }
}
