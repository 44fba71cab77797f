package dev.updraft.weaving.rewrite;

/** How much is woven into a method. Each level takes fewer bytes than the one before. */
enum WeavingLevel {
  /** Gates and guards. Every innermost loop has a version with guards beside its original. */
  ALL_GUARDS,
  /**
   * The same, but a large innermost loop has no guards: its arrays are downloaded before it starts.
   */
  FEW_GUARDS,
  /** Gates, and the calls that hand a marked method's rule on. No data stays on a device. */
  GATES_AND_CALLS,
  /** Gates alone. */
  GATES,
  /** Gates before the outermost loops alone. */
  OUTER_GATES;

  boolean guardsData() {
    return compareTo(FEW_GUARDS) <= 0;
  }

  boolean followsCalls() {
    return compareTo(GATES_AND_CALLS) <= 0;
  }
}
