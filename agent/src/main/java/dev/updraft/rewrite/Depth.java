package dev.updraft.rewrite;

/** How much is woven into a method. Each takes fewer bytes than the one before. */
enum Depth {
  /** Gates, guards, and for each loop a copy without them. */
  ALL_COPIES,
  /** Outer loops always run with their guards. */
  INNERMOST_COPIES,
  /** No guards, so data goes home after each launch. */
  GATES_ONLY
}
