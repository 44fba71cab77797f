package dev.updraft.weave;

/**
 * What the bytecode alone tells of a loop's work.
 *
 * @param operations a guess at those of one iteration, with every inner loop counted once
 * @param flat whether that is all the work, because it holds no loop and calls none of the
 *     program's methods
 * @param sumsFloats whether it may gather a floating-point value in a variable, a field or one
 *     element
 */
public record LoopWeight(double operations, boolean flat, boolean sumsFloats) {
  /**
   * A guess at the operations of an entry, in which inner loops are taken to be as long as this
   * one.
   */
  public double guess(long span) {
    double trips = span == Gate.UNKNOWN_SPAN ? 256 : (double) span;
    return operations * trips * (flat ? 1 : trips);
  }
}
