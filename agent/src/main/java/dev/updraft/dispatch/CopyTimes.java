package dev.updraft.dispatch;

import dev.updraft.residency.scope.Scope;
import dev.updraft.residency.scope.Traffic;

/** Guesses the nanoseconds of the copies that an entry would cause in each place. */
record CopyTimes(Traffic traffic) {
  private static final double PER_COPY = 30_000;
  private static final double PARTIAL_COPY = 1_000_000;
  private static final double PER_ROW = 400;
  private static final double BYTES_PER_NANO = 20;

  /** What comes before a launch. */
  double uploads() {
    return transfer(traffic.up()) + traffic.newRows() * PER_ROW;
  }

  /** All that a launch would cause, now or later. */
  double forDevice() {
    return uploads() + transfer(traffic.down());
  }

  /** The part of that which a promise spares every later launch. */
  double once() {
    return traffic.lasting() / BYTES_PER_NANO;
  }

  /**
   * What running on the host would cause: now, and when later kernels need its results. Bringing a
   * part of an array home also drains the device's queue and splits the array's sections.
   */
  double forHost() {
    double exact = transfer(traffic.forHost()) + transfer(traffic.invalidated());
    return Math.max(exact, Math.min(unguarded(), exact + PARTIAL_COPY));
  }

  /** The same if the original loop dropped its guards, and so took its arrays whole. */
  double unguarded() {
    return transfer(traffic.unguarded());
  }

  /** What it would take to bring back all that a scope has on the device. */
  static double ofAllHeld(Scope scope) {
    long bytes = scope.heldBytes();
    return bytes == 0 ? 0 : transfer(bytes) + scope.heldRows() * PER_ROW;
  }

  static double transfer(long bytes) {
    return bytes == 0 ? 0 : PER_COPY + bytes / BYTES_PER_NANO;
  }
}
