package dev.updraft.residency.launch;

import dev.updraft.residency.directory.MappedArray;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The locks of the arrays that one launch holds. A launch never waits for an array while it holds
 * another. It gives up all it has, waits for that array, and starts again, so it cannot deadlock.
 */
final class LaunchLocks {
  /** Another thread is in the way. The launch has queued no kernel, and has to start again. */
  static final class Contended extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Contended() {
      super(null, null, false, false);
    }
  }

  private final ArrayList<MappedArray> held = new ArrayList<>(4);
  private @Nullable MappedArray wanted;

  /** Locks an array until {@link #releaseAll}, or throws {@link Contended}. */
  void acquire(MappedArray mapped) {
    if (mapped.isLockedByCurrentThread()) {
      return;
    }
    // The list must not fail to grow once the lock has been taken.
    held.ensureCapacity(held.size() + 1);
    if (!mapped.tryLock()) {
      wanted = mapped;
      throw new Contended();
    }
    held.add(mapped);
  }

  /** After {@link Contended}, releases all arrays, and then waits for the one that was locked. */
  void backOff() {
    releaseAll();
    MappedArray mapped = wanted;
    wanted = null;
    if (mapped != null) {
      mapped.lock();
      held.add(mapped);
    }
  }

  void releaseAll() {
    for (int i = held.size() - 1; i >= 0; i--) {
      MappedArray mapped = held.remove(i);
      mapped.unpin();
      mapped.unlock();
    }
  }
}
