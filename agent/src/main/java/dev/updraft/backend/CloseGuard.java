package dev.updraft.backend;

import dev.updraft.support.Waits;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the closing of a device apart from calls on it: a driver crashes on a released handle. */
public final class CloseGuard {
  private int calls;
  private boolean ended;
  private boolean released;
  private volatile @Nullable DeviceException loss;

  /** Runs a call beside any others, or throws if the device is closed. Calls must not nest. */
  public <T> T get(Supplier<T> call) {
    begin();
    try {
      return call.get();
    } finally {
      leave();
    }
  }

  /** As {@link #get}, for a caller that must make no lambda. It then calls {@link #leave}. */
  public void begin() {
    if (!enter()) {
      throw new DeviceException("the device has been closed");
    }
    DeviceException cause = loss;
    if (cause != null) {
      leave();
      throw new DeviceException(String.valueOf(cause.getMessage()), cause);
    }
  }

  /** Notes that queued work has failed, as {@link #await} does, and returns the failure. */
  public DeviceException lost(DeviceException failure) {
    if (loss == null) {
      loss = failure;
    }
    return failure;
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
      throw lost(e);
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

  public synchronized void leave() {
    if (--calls == 0 && ended) {
      notifyAll();
    }
  }
}
