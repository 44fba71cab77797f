package dev.updraft.driver;

import java.util.Locale;

/** The names of the passes that {@link LoopCompiler} runs. */
public enum Pass {
  LIFT,
  ENTRY_READS,
  HOIST_CHECKS,
  INDUCTION,
  HOIST,
  FORWARD,
  PRECONDITIONS,
  SLIDING_WINDOWS,
  ARG_MIN_MAX,
  DEAD_CODE,
  REDUCTIONS,
  PRIVATISE,
  FISSION;

  /** The name that observers and users see, such as {@code dead-code}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
