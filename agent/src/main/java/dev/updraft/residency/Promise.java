package dev.updraft.residency;

/** Why an array may stay on the device beyond a region, from the weakest reason up. */
public enum Promise {
  /**
   * Nothing changes it, not even a marked loop, so that no code needs guards for its sake. It is
   * what {@code resident} promises of an object, a buffer or a segment.
   */
  CONSTANT,
  /**
   * Unguarded code may read it, but does not change it. What kernels write is downloaded as usual.
   */
  RESIDENT,
  /** Unguarded code does not touch it between a declared enter and exit, but for the updates. */
  DATA,
  /** Unguarded code neither fills nor reads it, unless the scope has been told beforehand. */
  CREATE,
  /** All code that can reach it is guarded. */
  PRIVATE_STATE
}
