package dev.updraft.tools.tune;

import org.jspecify.annotations.Nullable;

/**
 * One run of the program.
 *
 * @param config null for a run without the agent
 * @param limitNanos after how long the run is stopped
 */
public record Trial(@Nullable DraftConfig config, Purpose purpose, long limitNanos) {
  /** Whether it verifies only some entries. A promise may be broken at any, so it needs all. */
  boolean checksSamples() {
    return purpose == Purpose.VERIFY
        && config != null
        && config.keys().stream().noneMatch(key -> key.consent().isPromise());
  }

  /** What is recorded beside the time. */
  public enum Purpose {
    /** Nothing, so that the time is that of an ordinary run. */
    TIME,
    /** The agent's log. */
    LOG,
    /**
     * The log of a run that compares offloaded entries with the JVM, whose result it keeps for
     * them.
     */
    VERIFY,
    /** The log and a profile. */
    PROFILE
  }
}
