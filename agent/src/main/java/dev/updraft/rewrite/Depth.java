package dev.updraft.rewrite;

/** How much is woven into a method. Each takes fewer bytes than the one before. */
enum Depth {
  /** Gates, guards, and copies without them of each loop and of the whole method. */
  ALL_COPIES,
  /** All but the innermost loops always run with their guards. */
  INNERMOST_COPIES,
  /** No guards, so data goes home after each launch. */
  GATES_ONLY
}
