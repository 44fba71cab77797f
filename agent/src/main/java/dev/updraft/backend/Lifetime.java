package dev.updraft.backend;

import java.util.concurrent.locks.StampedLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the closing of a device apart from calls on it: a driver crashes on a released handle. */
public final class Lifetime {
  private final StampedLock lock = new StampedLock();
  private boolean ended;
  private volatile @Nullable DeviceException loss;

  /** Runs a call beside any others, or throws if the device is closed. Calls must not nest. */
  public <T> T get(Supplier<T> call) {
    long stamp = lock.readLock();
    try {
      if (ended) {
        throw new DeviceException("the device has been closed");
      }
      DeviceException cause = loss;
      if (cause != null) {
        throw new DeviceException(String.valueOf(cause.getMessage()), cause);
      }
      return call.get();
    } finally {
      lock.unlockRead(stamp);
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
    long stamp = lock.readLock();
    try {
      if (!ended) {
        call.run();
      }
    } finally {
      lock.unlockRead(stamp);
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
  public void end(Runnable release) {
    long stamp = lock.writeLock();
    try {
      if (!ended) {
        ended = true;
        release.run();
      }
    } finally {
      lock.unlockWrite(stamp);
    }
  }
}
