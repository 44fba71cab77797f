package dev.updraft.support;

import java.util.function.BooleanSupplier;

/**
 * Blocks a thread of the program without changing what the program can see of it.
 *
 * <p>The locks and futures of {@code java.util.concurrent} park, and parking consumes the permit
 * that the program may have given its thread with {@code LockSupport.unpark}. Monitors do not.
 */
public final class Waits {
  private Waits() {}

  /**
   * Waits on a monitor that the caller holds until a condition is true or the time is up. An
   * interrupt does not end the wait, and is set again afterwards.
   */
  public static void until(Object monitor, BooleanSupplier condition, long nanos) {
    long start = System.nanoTime();
    boolean interrupted = false;
    for (long left = nanos;
        left > 0 && !condition.getAsBoolean();
        left = nanos - (System.nanoTime() - start)) {
      try {
        monitor.wait(left / 1_000_000 + 1);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
