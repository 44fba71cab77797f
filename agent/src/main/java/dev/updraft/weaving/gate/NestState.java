package dev.updraft.weaving.gate;

/**
 * What a loop's gate has found out, as far as it concerns the loops inside it. Of several enclosing
 * loops, the one with the latest of these states counts.
 */
public enum NestState {
  /** The inner loops are on their own. */
  OPEN,
  /**
   * A device is to run its iterations whole. Until then its inner loops may use threads, but need
   * no kernels.
   */
  PEELED,
  /** The loop has not been analysed yet. */
  UNANALYSED,
  /** Its analysis is under way, or the warm-up of code that may replace that of its inner loops. */
  IN_ANALYSIS,
  /** It has a plan, wherever it runs now, on which no inner loop can improve. */
  PLANNED;

  /** Whether an analysis of an inner loop would probably be in vain. */
  public boolean coversInnerLoops() {
    return compareTo(IN_ANALYSIS) >= 0;
  }

  public NestState or(NestState other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
