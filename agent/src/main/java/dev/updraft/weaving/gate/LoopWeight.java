package dev.updraft.weaving.gate;

/**
 * An estimate of a loop's work from its bytecode alone.
 *
 * @param operations the estimated operations of one iteration, with every inner loop counted once
 * @param flat whether that is all the work, because the loop has no inner loop and calls none of
 *     the program's methods
 * @param sumsFloats whether it may accumulate a floating-point value in a variable, a field or one
 *     element
 * @param methodSize the number of instructions in the loop's method
 */
public record LoopWeight(double operations, boolean flat, boolean sumsFloats, int methodSize) {
  /**
   * Roughly what the program loses when HotSpot has to compile the loop's method again, as it does
   * when a gate first takes a path that it has never taken. The compiler's time grows faster than
   * the method.
   */
  public double recompileNanos() {
    return Math.min(3e9, 1e7 + 2500.0 * methodSize * methodSize);
  }

  /**
   * The shortest entry that any back end can speed up. It grows with the method, because the
   * entries of a large method must also repay its recompilations.
   */
  public double shortestEntryNanos() {
    return 25_000 * (1 + methodSize / 150.0);
  }

  /**
   * A guess at the operations of an entry, in which inner loops are taken to be as long as this
   * one.
   */
  public double guess(long span) {
    double trips = span == Gate.UNKNOWN_SPAN ? 256 : (double) span;
    return operations * trips * (flat ? 1 : trips);
  }
}
