package dev.updraft.dispatch;

import dev.updraft.execution.live.EntryValues;
import dev.updraft.plan.Plan;

/**
 * The plan for the first iterations of an entry, and how many of them to run at once. A loop runs
 * in slices if it polls a volatile field, which is read again after each slice, or if the heap has
 * no room for all its working copies.
 */
final class Slicing {
  /**
   * A loop that polls is to stop within about 100 ms, and a slice may take twice as long as the
   * last.
   */
  private static final double TARGET_NANOS = 40_000_000;

  final Plan plan;
  final Specialisation specialisation;

  /** Whether the original loop would stop within an iteration. */
  final boolean pollsInInnerLoop;

  private final double safeWork;

  // Threads race on these, which only makes a slice longer or shorter.
  private double work;
  private double shortestNanos = Double.POSITIVE_INFINITY;

  Slicing(Plan plan, Specialisation specialisation, boolean pollsInInnerLoop, double safeWork) {
    this.safeWork = safeWork;
    this.work = safeWork;
    this.plan = plan;
    this.specialisation = specialisation;
    this.pollsInInnerLoop = pollsInInnerLoop;
  }

  /**
   * The iterations that the next slice of a polling loop may have: at least one for each thread.
   */
  int trips(double workPerIteration, int threads) {
    return (int) Math.min(Integer.MAX_VALUE, Math.max(threads, work / workPerIteration));
  }

  /**
   * The iterations that the original runs in the longest time of a slice, or 0 if an iteration's
   * time is NaN.
   */
  static int tripsInTarget(double iterationNanos) {
    return (int) (2 * TARGET_NANOS / iterationNanos);
  }

  /** The values of a slice that has the first so many iterations of an entry. */
  EntryValues first(int trips, EntryValues entry) {
    EntryValues values = entry.copy();
    values.define(plan.root().count(), trips);
    return values;
  }

  /**
   * Adapts the size to the time that a slice took. The target is never below the shortest time
   * seen, because fewer iterations would not be faster on a device that is not full.
   */
  void took(long nanos) {
    shortestNanos = Math.min(shortestNanos, nanos);
    double ratio = Math.max(TARGET_NANOS, 1.5 * shortestNanos) / Math.max(1, nanos);
    work = Math.max(safeWork / 16, work * Math.max(0.25, Math.min(ratio, ratio > 16 ? 8 : 2)));
  }
}
