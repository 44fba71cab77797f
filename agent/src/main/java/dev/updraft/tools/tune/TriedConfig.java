package dev.updraft.tools.tune;

/** A config, and its best run with a log. */
record TriedConfig(DraftConfig config, TrialResult run) {
  /** This one, unless the other is faster by more than a factor. */
  TriedConfig unlessBeatenBy(TriedConfig other, double margin) {
    return other.run.score() * margin < run.score() ? other : this;
  }
}
