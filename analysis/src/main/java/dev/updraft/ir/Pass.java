package dev.updraft.ir;

import java.util.Locale;

/**
 * The names of the passes. {@code driver.LoopCompiler} runs those up to {@link #TRANSFORM}, and
 * {@code schedule.KernelBuilder} the rest.
 */
public enum Pass {
  LIFT,
  ENTRY_READS,
  HOIST_CHECKS,
  INDUCTION,
  SCALAR_REPLACEMENT,
  UNROLL_STAGES,
  SMALL_TABLES,
  HOIST,
  FORWARD,
  PRECONDITIONS,
  SLIDING_WINDOWS,
  ARG_MIN_MAX,
  MIN_MAX_IDIOMS,
  OPPOSITE_EXTREMES,
  DEAD_CODE,
  LAST_VALUES,
  REDUCTIONS,
  PRIVATISE,
  SEPARATE_SWEEPS,
  FISSION,
  TRANSFORM,
  REMOVE_CHECKS,
  UNROLL,
  COLLAPSE,
  KERNEL_HOIST,
  REGISTER_TILING,
  LOCAL_MEMORY_TILING,
  COOPERATIVE_REDUCTION,
  LANE_THREADS,
  COMPACTION,
  SEQUENTIAL_JAM,
  KERNEL_FUSION,
  TEMPORAL_BLOCKING;

  /** The name that users see, such as {@code dead-code}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
