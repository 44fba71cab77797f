package dev.updraft.weaving.rewrite;

/** How much is woven into a method. Each level takes fewer bytes than the one before. */
enum WeavingLevel {
  /** Gates and guards. Every innermost loop has a version with guards beside its original. */
  ALL_GUARDS,

  /**
   * The same, but a large innermost loop has one guard, at its header, for all the arrays that it
   * touches.
   */
  FEW_GUARDS,

  /**
   * No loop is written twice. Every innermost loop that does not call the program has one guard,
   * and an array that a {@link Stretches stretch} accesses often has one guard in that stretch.
   */
  COARSE_GUARDS,

  /** Gates, and the calls that hand a marked method's rule on. No data stays on a device. */
  GATES_AND_CALLS,

  /** Gates alone. */
  GATES;

  boolean guardsData() {
    return compareTo(COARSE_GUARDS) <= 0;
  }

  boolean followsCalls() {
    return compareTo(GATES_AND_CALLS) <= 0;
  }

  /** Whether a method that does not fit may stay at this level with fewer gates. */
  boolean mayOmitGates() {
    return compareTo(COARSE_GUARDS) >= 0;
  }
}
