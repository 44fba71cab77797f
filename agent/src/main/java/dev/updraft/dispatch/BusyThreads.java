package dev.updraft.dispatch;

/**
 * Counts the program's threads that have lately been in a timed loop. Where the program keeps the
 * cores busy itself, the agent's threads would only take them away. Updates race, which at worst
 * miscounts for a moment.
 */
final class BusyThreads {
  private static final int SLOTS = 64;
  private static final long RECENT_NANOS = 50_000_000;

  /** When a thread was last seen, by its identity hash; 0 for never. */
  private final long[] seen = new long[SLOTS];

  void note(long now) {
    int slot = System.identityHashCode(Thread.currentThread()) & (SLOTS - 1);
    // Storing only now and then keeps the cache lines shared.
    if (seen[slot] == 0 || now - seen[slot] > RECENT_NANOS / 8) {
      seen[slot] = now;
    }
  }

  /** The calling thread's share of so many cores, which is at least one. */
  int share(int cores, long now) {
    int busy = 0;
    for (long time : seen) {
      busy += time != 0 && now - time < RECENT_NANOS ? 1 : 0;
    }
    return Math.max(1, cores / Math.max(1, busy));
  }
}
