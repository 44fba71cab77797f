package dev.updraft.residency.memory;

import dev.updraft.support.Waits;
import org.jspecify.annotations.Nullable;

/**
 * Admits launches to the device. Normally any number are in progress at once. One that has found
 * too little memory asks to run alone, because it can then evict every array but its own. Changing
 * or closing the device also runs alone.
 */
public final class LaunchAdmission {
  private int inProgress;
  private @Nullable Thread alone;

  /**
   * Waits only while some thread runs alone or has asked to. The caller must hold no array's lock.
   */
  public synchronized void enter() {
    if (alone != null) {
      Waits.until(this, () -> alone == null, Long.MAX_VALUE);
    }
    inProgress++;
  }

  /** Keeps new launches out, and waits for the end of those in progress. */
  public synchronized void enterAlone() {
    Waits.until(this, () -> alone == null, Long.MAX_VALUE);
    alone = Thread.currentThread();
    boolean entered = false;
    try {
      Waits.until(this, () -> inProgress == 0, Long.MAX_VALUE);
      inProgress++;
      entered = true;
    } finally {
      if (!entered) {
        // An OutOfMemoryError must not keep all other threads out for good.
        alone = null;
        notifyAll();
      }
    }
  }

  /** Ends either kind of entry. */
  public synchronized void exit() {
    inProgress--;
    if (alone != null) {
      alone = alone == Thread.currentThread() ? null : alone;
      notifyAll();
    }
  }

  /** Whether the calling thread runs alone. */
  public synchronized boolean isAlone() {
    return alone == Thread.currentThread();
  }
}
