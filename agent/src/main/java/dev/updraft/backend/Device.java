package dev.updraft.backend;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * One device with one in-order queue. Any threads may call it at once, and compiling holds up no
 * other call. An interrupt neither ends a call nor is lost. Every method reports failure as a
 * {@link DeviceException}.
 *
 * <p>Once {@link #launch} and {@link #readBlocking} have been called, they and {@link #finish}
 * allocate nothing on the Java heap unless they fail. Data can thus be downloaded while the heap is
 * full.
 */
public interface Device extends AutoCloseable {
  /** Device memory. */
  interface Buffer {
    long bytes();
  }

  /** Host memory that the device copies to and from at full speed. */
  interface Pinned {
    /** A direct buffer in native byte order. */
    ByteBuffer bytes();
  }

  /** A compiled kernel. */
  interface Kernel {
    /** Whether it was read from the cache on disk. */
    default boolean cached() {
      return false;
    }
  }

  /** A queued copy. Must be awaited exactly once. */
  interface Pending {
    void await();
  }

  DeviceInfo info();

  Buffer allocate(long bytes);

  /** Gives memory back once the queued work that uses it is done. */
  void free(Buffer buffer);

  /** Pinned memory lives until the device is closed. */
  Pinned pin(int bytes);

  /** Queues a copy of the first {@code bytes} of {@code from}. */
  Pending write(Pinned from, Buffer to, long offset, int bytes);

  /** Queues a copy into the first {@code bytes} of {@code to}. */
  Pending read(Buffer from, long offset, Pinned to, int bytes);

  /** As {@link #read}, but returns once the bytes have arrived. */
  void readBlocking(Buffer from, long offset, Pinned to, int bytes);

  /** Queues a copy within the device, between ranges that do not overlap. */
  void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes);

  /** Queues the clearing of a range. */
  void zero(Buffer buffer, long offset, long bytes);

  /**
   * Compiles with Java's arithmetic: no contraction, correctly rounded division and square root,
   * denormals kept. Only a CUDA source must itself prevent contraction.
   *
   * @param source holds the kernel, with no macro for a list of its parameters
   */
  Kernel compile(String source, String entry);

  /**
   * Queues a kernel.
   *
   * @param arguments each a {@link Buffer}, Integer, Long, Float or Double
   */
  void launch(Kernel kernel, List<Object> arguments, Grid grid);

  /**
   * This device for {@link #pin}, {@link #read} and {@link #write} only, with copies that need not
   * wait for its queue. The caller sees to it that no queued work writes what it reads, or touches
   * what it writes.
   */
  default Device lane() {
    return this;
  }

  /** Waits for all queued work. Once queued work has failed, this throws for good. */
  void finish();

  @Override
  void close();
}
