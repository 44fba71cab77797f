package dev.updraft.weaving.hooks;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Limits the time that the program's threads spend on finding and weaving the callees of marked
 * methods. A method such as a compiler's entry point leads to thousands of others, of which none
 * may be worth it.
 */
final class DiscoveryBudget {
  private static final long FIRST_NANOS = 250_000_000;

  /** After the initial allowance, discovery may take 1/SHARE of the elapsed time. */
  private static final int SHARE = 50;

  private final boolean limited;
  private final long start = System.nanoTime();
  private final AtomicLong spent = new AtomicLong();
  private final AtomicLong countedUntil = new AtomicLong(start);

  DiscoveryBudget(boolean limited) {
    this.limited = limited;
  }

  boolean isSpent() {
    return limited && spent.get() > FIRST_NANOS + (System.nanoTime() - start) / SHARE;
  }

  /**
   * Counts work that began at a time of {@link System#nanoTime}. Threads that wait for the same
   * class lose that time only once.
   */
  void chargeSince(long begun) {
    long now = System.nanoTime();
    long counted = countedUntil.getAndSet(now);
    spent.addAndGet(Math.max(0, Math.min(now - begun, now - counted)));
  }
}
