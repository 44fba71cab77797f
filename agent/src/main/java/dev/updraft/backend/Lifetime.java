package dev.updraft.backend;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the closing of a device apart from calls on it: a driver crashes on a released handle. */
public final class Lifetime {
  private int calls;
  private boolean ended;
  private boolean released;
  private volatile @Nullable DeviceException loss;

  /** Runs a call beside any others, or throws if the device is closed. Calls must not nest. */
  public <T> T get(Supplier<T> call) {
    if (!enter()) {
      throw new DeviceException("the device has been closed");
    }
    try {
      DeviceException cause = loss;
      if (cause != null) {
        throw new DeviceException(String.valueOf(cause.getMessage()), cause);
      }
      return call.get();
    } finally {
      leave();
    }
  }

  public void run(Runnable call) {
    get(
        () -> {
          call.run();
          return this;
        });
  }

  /** Runs a call that gives something back: also on a failed device, but not on a closed one. */
  public void unlessEnded(Runnable call) {
    if (enter()) {
      try {
        call.run();
      } finally {
        leave();
      }
    }
  }

  /**
   * Runs a call that waits for queued work. If that failed, no buffer can be trusted, so every
   * later call fails in the same way.
   */
  public void await(Runnable wait) {
    try {
      run(wait);
    } catch (DeviceException e) {
      if (loss == null) {
        loss = e;
      }
      throw e;
    }
  }

  /** Waits for the calls in progress, and releases the device the first time. */
  public synchronized void end(Runnable release) {
    ended = true;
    Waits.until(this, () -> calls == 0, Long.MAX_VALUE);
    if (!released) {
      released = true;
      release.run();
    }
  }

  private synchronized boolean enter() {
    if (!ended) {
      calls++;
    }
    return !ended;
  }

  private synchronized void leave() {
    if (--calls == 0 && ended) {
      notifyAll();
    }
  }
}
