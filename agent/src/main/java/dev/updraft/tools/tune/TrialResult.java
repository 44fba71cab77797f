package dev.updraft.tools.tune;

import dev.updraft.tools.report.RunFindings;

/**
 * What a run showed.
 *
 * @param problem how it failed, or empty
 */
public record TrialResult(
    Ending ending, long nanos, String problem, RunFindings findings, Hotspots hotspots) {
  /** How a run came to its end. */
  public enum Ending {
    FINISHED,
    /** It passed its time limit. */
    STOPPED,
    FAILED
  }

  /** Its time for comparisons, in which a run that did not finish loses against any other. */
  long score() {
    return ending == Ending.FINISHED ? nanos : Long.MAX_VALUE;
  }
}
