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
 * @param heaviestBody the weight from which a kernel is split into functions, although values then
 *     pass through memory. A device compiler's time grows with the square of a function's length
 * @param heaviestPart the weight of each of those functions
 */
public record ScheduleThresholds(
    int busyThreads,
    int longLoop,
    int shortLoop,
    double unrollingWork,
    double temporalBlockingPoints,
    int heaviestBody,
    int heaviestPart) {

  /** Suits a large GPU, such as NVIDIA's H100. */
  public static final ScheduleThresholds DEFAULT =
      new ScheduleThresholds(50_000, 256, 32, 1e9, 1 << 24, 20_000, 500);

  /** Applies every transformation at sizes that a test can afford. */
  public static final ScheduleThresholds EAGER =
      new ScheduleThresholds(64, 4, 32, 4, 1, 20_000, 500);

  /** The same, except that nearly every kernel is split into small functions. */
  public ScheduleThresholds withSmallFunctions() {
    return new ScheduleThresholds(
        busyThreads, longLoop, shortLoop, unrollingWork, temporalBlockingPoints, 20, 20);
  }
}
