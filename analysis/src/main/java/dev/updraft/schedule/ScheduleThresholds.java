package dev.updraft.schedule;

/**
 * The sizes from which each transformation pays. They decide speed only: any values give the same
 * results.
 *
 * @param busyThreads about how many threads keep the device busy. Tiles must leave that many, and a
 *     nest with at most twice as many points gets a cooperative reduction
 * @param longLoop the fewest iterations of a reduction that several threads share
 * @param shortLoop the most iterations of a loop that is unrolled
 * @param unrollingWork the operations of an entry that repay a kernel for its trip counts alone
 * @param temporalBlockingPoints the points that chains of stencil sweeps must have computed before
 *     a temporally blocked kernel is compiled for them
 */
public record ScheduleThresholds(
    int busyThreads,
    int longLoop,
    int shortLoop,
    double unrollingWork,
    double temporalBlockingPoints) {

  /** Suits a large GPU, such as NVIDIA's H100. */
  public static final ScheduleThresholds DEFAULT =
      new ScheduleThresholds(50_000, 256, 32, 1e9, 1 << 24);

  /** Applies every transformation at sizes that a test can afford. */
  public static final ScheduleThresholds EAGER = new ScheduleThresholds(64, 4, 32, 4, 1);
}
