package dev.updraft.backend;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/**
 * One device with its main queue, which is in order. Any threads may call it at once, and compiling
 * holds up no other call. An interrupt neither ends a call nor is lost. Every method reports
 * failure as a {@link DeviceException}.
 *
 * <p>Once {@link #launch} and {@link #readBlocking} have been called, they and {@link #finish}
 * allocate nothing on the Java heap unless they fail. Data can thus be downloaded while the heap is
 * full.
 */
public interface Device extends CopyQueue, AutoCloseable {
  /** For a parameter that a kernel will not use. A driver needs time for each real buffer. */
  Buffer NO_BUFFER = () -> 0;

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

    /**
     * The most threads that one of its work-groups may have, which can be fewer than the device
     * allows other kernels. It is 0 if the kernel needs more local memory than there is.
     */
    default int largestGroup() {
      return Integer.MAX_VALUE;
    }
  }

  /**
   * A queued copy, which must be awaited exactly once. The wait throws if the copy ended
   * abnormally, or a launch, copy within the device or fill before it in its queue did.
   */
  interface Pending {
    void await();
  }

  DeviceInfo info();

  Buffer allocate(long bytes);

  /** Gives memory back once the queued work that uses it is done. */
  void free(Buffer buffer);

  /** Pinned memory lives until the device is closed. */
  Pinned pin(int bytes);

  /** As {@link #read}, but returns once the bytes have arrived. */
  void readBlocking(Buffer from, long offset, Pinned to, int bytes);

  /** Queues a copy within the device, between ranges that do not overlap. */
  void copy(Buffer from, long fromOffset, Buffer to, long toOffset, long bytes);

  /** Queues the clearing of a range. */
  void zero(Buffer buffer, long offset, long bytes);

  /**
   * Compiles a source that starts with its dialect's header. It throws if the driver's compiler is
   * found not to keep Java's arithmetic.
   *
   * @param source holds the kernel, with no macro for a list of its parameters
   */
  Kernel compile(String source, String entry);

  /** As {@link #compile} for each source, which may take less time than one after another. */
  default List<Kernel> compileAll(List<String> sources, String entry) {
    return sources.stream().map(source -> compile(source, entry)).toList();
  }

  /**
   * Queues a kernel.
   *
   * @param arguments each a {@link Buffer}, Integer, Long, Float or Double
   */
  void launch(Kernel kernel, List<Object> arguments, Grid grid);

  /** As {@link #launch}, if another command follows at once. The device may wait for that. */
  default void launchBeforeOthers(Kernel kernel, List<Object> arguments, Grid grid) {
    launch(kernel, arguments, grid);
  }

  /**
   * The same kernel with arguments of its own. A driver keeps a kernel's last arguments, so several
   * launches that take turns then pass only those that have changed for each.
   */
  default Kernel withOwnArguments(Kernel kernel) {
    return kernel;
  }

  /**
   * A second queue, whose copies run beside the work of the main queue. OpenCL leaves it undefined
   * what happens if two queues use one buffer at once, even in different ranges. So the caller must
   * wait for a buffer's commands on one queue before it uses that buffer on the other.
   */
  default Optional<CopyQueue> copyQueue() {
    return Optional.empty();
  }

  /** Waits for all queued work. Once queued work has failed, this throws for good. */
  void finish();

  @Override
  void close();
}
