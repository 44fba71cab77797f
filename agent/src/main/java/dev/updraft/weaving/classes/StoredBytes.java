package dev.updraft.weaving.classes;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * A class file that cannot be read again, kept for as long as this object lives. The first few stay
 * on the heap, so that a small program does not pay for setting up {@link NativeBytes}.
 */
public final class StoredBytes {
  private static final long MOST_ON_HEAP = 256 << 10;
  private static final AtomicLong STORED = new AtomicLong();

  private final Supplier<byte[]> copies;

  StoredBytes(byte[] bytes) {
    boolean fits = STORED.addAndGet(bytes.length) <= MOST_ON_HEAP;
    copies = fits ? new HeapBytes(bytes.clone()) : new NativeBytes(bytes);
  }

  /** A new copy. */
  public byte[] get() {
    return copies.get();
  }

  private static final class HeapBytes implements Supplier<byte[]> {
    private final byte[] bytes;

    HeapBytes(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public byte[] get() {
      return bytes.clone();
    }
  }
}
