package dev.updraft.backend;

import java.util.concurrent.locks.StampedLock;
import java.util.function.Supplier;

/** Keeps the closing of a device apart from calls on it: a driver crashes on a released handle. */
public final class Lifetime {
  private final StampedLock lock = new StampedLock();
  private boolean ended;

  /** Runs a call beside any others, or throws if the device is closed. Calls must not nest. */
  public <T> T get(Supplier<T> call) {
    long stamp = lock.readLock();
    try {
      if (ended) {
        throw new DeviceException("the device has been closed");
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
