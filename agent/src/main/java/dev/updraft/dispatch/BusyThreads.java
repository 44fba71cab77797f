package dev.updraft.dispatch;

import java.lang.ref.WeakReference;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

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

  /** The pool of the last such thread that had one. Its other workers may be in any code. */
  private WeakReference<@Nullable ForkJoinPool> pool = new WeakReference<>(null);

  void note(long now) {
    int slot = System.identityHashCode(Thread.currentThread()) & (SLOTS - 1);
    // Storing only now and then keeps the cache lines shared.
    if (seen[slot] == 0 || now - seen[slot] > RECENT_NANOS / 8) {
      seen[slot] = now;
      notePool();
    }
  }

  /** The calling thread's share of so many cores, which is at least one. */
  int share(int cores, long now) {
    return Math.max(1, cores / count(now));
  }

  /** It is at least 1. */
  int count(long now) {
    int busy = 0;
    for (long time : seen) {
      busy += time != 0 && now - time < RECENT_NANOS ? 1 : 0;
    }
    ForkJoinPool known = pool.get();
    if (known != null) {
      busy = Math.max(busy, known.getActiveThreadCount() + (known == currentPool() ? 0 : 1));
    }
    return Math.max(1, busy);
  }

  private void notePool() {
    ForkJoinPool current = currentPool();
    if (current != null && !pool.refersTo(current)) {
      pool = new WeakReference<>(current);
    }
  }

  /** A subclass is left out, because asking it would run the program's code. */
  private static @Nullable ForkJoinPool currentPool() {
    ForkJoinPool current = ForkJoinTask.getPool();
    return current != null && current.getClass() == ForkJoinPool.class ? current : null;
  }
}
