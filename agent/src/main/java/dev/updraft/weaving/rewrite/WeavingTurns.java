package dev.updraft.weaving.rewrite;

import dev.updraft.support.Waits;
import java.util.HashSet;
import java.util.Set;

/** Lets one thread at a time weave a loaded class, while others that need it wait. */
final class WeavingTurns {
  /** Rewriting a class may load others, for which a waiting thread could hold the lock. */
  private static final long LONGEST_WAIT_NANOS = 1_000_000_000;

  private final Set<Class<?>> taken = new HashSet<>();

  /** Returns false if another thread has kept its turn for too long. */
  synchronized boolean take(Class<?> type) {
    Waits.until(this, () -> !taken.contains(type), LONGEST_WAIT_NANOS);
    return taken.add(type);
  }

  synchronized void end(Class<?> type) {
    taken.remove(type);
    notifyAll();
  }
}
