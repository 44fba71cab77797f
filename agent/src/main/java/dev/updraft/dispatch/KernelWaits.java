package dev.updraft.dispatch;

import dev.updraft.support.MonitorFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The time for which a run may still wait for the kernels that an earlier run had. They are
 * expected in the cache. If they are not there, the compiler may need far longer than they will
 * save.
 */
final class KernelWaits {
  private final AtomicLong leftNanos;

  KernelWaits(double nanos) {
    leftNanos = new AtomicLong((long) nanos);
  }

  boolean isUsedUp() {
    return leftNanos.get() <= 0;
  }

  /** Waits until the compilation has ended or the time is used up. */
  void await(MonitorFuture<?> compiling) {
    long start = System.nanoTime();
    compiling.await(leftNanos.get());
    leftNanos.addAndGet(start - System.nanoTime());
  }
}
