package dev.updraft.lift;

/** Which iterations of its loop a nest runs. */
public enum Iterations {
  /** All, up to one of the loop's exits. */
  ALL,
  /**
   * The first so many, which must be fewer than all. The root's trips are a parameter, and the one
   * exit gives the locals and fields with which the next iteration starts.
   */
  SLICE,
  /**
   * The next one alone, with the locals that it starts from known at entry. The root has one trip,
   * and the one exit is as for a slice.
   */
  PEELED
}
