package dev.updraft.tools.tune;

import java.io.IOException;

/** A program whose time can be measured with and without the agent. */
public interface TunedProgram {
  /** Runs the program, or watches it for a while. Throws only if that could not be attempted. */
  TrialResult run(Trial trial) throws IOException;

  /**
   * Whether its results are in use. Such a program never runs under a key that could change them,
   * and its times are the agent's estimates.
   */
  boolean isLive();
}
