package dev.updraft.support;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The share of the Java heap that the agent may use: an eighth of the maximum, for the whole JVM. A
 * quarter of that is for the plans that it keeps, and the rest for an analysis and for the working
 * copies of loops on threads.
 *
 * <p>Memory is asked for before it is allocated. Catching an {@link OutOfMemoryError} instead would
 * end a JVM that runs with {@code -XX:+ExitOnOutOfMemoryError}.
 */
public final class HeapBudget {
  /**
   * An allocation of up to this size is made without checking the heap, as any other code would.
   */
  private static final long SMALL_BYTES = 64 << 10;

  private final AtomicLong reserved = new AtomicLong();

  public static long total() {
    return Runtime.getRuntime().maxMemory() / 8;
  }

  /** The most that kept plans may take. */
  public static long forPlans() {
    return total() / 4;
  }

  /**
   * Whether at least as much heap would be left to the program after an allocation of this size.
   * Garbage counts as used, so the answer may be false when there is room.
   */
  public static boolean heapHasRoomFor(long bytes) {
    return bytes <= SMALL_BYTES || bytes <= free() / 2;
  }

  /** The most that {@link #reserve} would grant now. */
  public long available() {
    return Math.min(total() - forPlans() - reserved.get(), Math.max(SMALL_BYTES, free() / 2));
  }

  /** Sets working memory aside until {@link #release}, or returns false. */
  public boolean reserve(long bytes) {
    boolean granted = reserved.addAndGet(bytes) <= total() - forPlans() && heapHasRoomFor(bytes);
    if (!granted) {
      release(bytes);
    }
    return granted;
  }

  public void release(long bytes) {
    reserved.addAndGet(-bytes);
  }

  private static long free() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
  }
}
