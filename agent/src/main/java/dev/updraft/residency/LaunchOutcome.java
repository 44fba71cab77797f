package dev.updraft.residency;

/** How a launch ended. After any but {@link #DONE} the program's data is as it was before. */
public enum LaunchOutcome {
  DONE,
  /** A check in the kernel failed. */
  FAULTED,
  /** The data does not fit into {@code device-memory}. */
  NO_MEMORY,
  /** The Java heap is nearly full. */
  HEAP_FULL,
  /** A row that is written lies at two places of the launch's arrays. */
  SHARED_ROWS,
  /** The device reported an error, of which the user has been warned. */
  FAILED
}
