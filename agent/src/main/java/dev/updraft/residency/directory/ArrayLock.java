package dev.updraft.residency.directory;

import org.jspecify.annotations.Nullable;

/**
 * The reentrant lock of one mapped array. Unlike a monitor it can be tried, and unlike the JDK's
 * locks it neither allocates nor consumes the permit that a program's thread has for parking.
 */
final class ArrayLock {
  private volatile @Nullable Thread holder;
  private int depth;
  private int waiting;

  /** Returns how often the calling thread now holds the lock, or 0 if another thread holds it. */
  synchronized int tryLock() {
    Thread thread = Thread.currentThread();
    if (depth == 0) {
      holder = thread;
    }
    return holder == thread ? ++depth : 0;
  }

  /** Returns how often the calling thread now holds the lock. An interrupt is kept for later. */
  synchronized int lock() {
    boolean interrupted = false;
    int held = tryLock();
    while (held == 0) {
      // A wait with the flag set would allocate an InterruptedException.
      interrupted |= Thread.interrupted();
      waiting++;
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      } finally {
        waiting--;
      }
      held = tryLock();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return held;
  }

  /**
   * Needs less stack than locking does, so that a {@code StackOverflowError} leaves no lock held.
   */
  synchronized void unlock() {
    if (--depth == 0) {
      holder = null;
      if (waiting > 0) {
        notifyAll();
      }
    }
  }

  boolean isHeldByCurrentThread() {
    return holder == Thread.currentThread();
  }
}
