package dev.updraft.execution.threads;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A kernel as bytecode. Public because its classes have a loader of their own. */
public interface ThreadKernel {
  /**
   * Runs some iterations of the outermost loop.
   *
   * @param arrays for each memory, its elements and its mask
   * @param numbers each memory's offset, and then the arguments
   * @param sums gets the sums of these iterations, from {@code sumsAt}
   * @param fault gets the number of a fault, and is polled
   */
  void run(
      int from,
      int to,
      @Nullable Object[] arrays,
      long[] numbers,
      long[] sums,
      int sumsAt,
      AtomicInteger fault);

  /** Another instance. Each thread needs its own, since the methods pass values in fields. */
  ThreadKernel copy();
}
