package dev.updraft.weaving.gate;

/** Makes the gates that woven code calls. */
public interface Offloader {
  /**
   * Makes a loop's gate. It is called once, when the loop first passes its threshold, and never
   * from within a class file transformer.
   */
  Gate gateFor(LoopOutline loop);

  /** The {@link Gate#leastSpan} with which the gate of such a loop would start. */
  default long leastSpan(LoopWeight weight) {
    return 0;
  }

  /**
   * Whether the inner loops of such a loop are worth a look, given the nanoseconds that its entry
   * has taken and will probably still take.
   */
  default boolean repaysInnerGates(
      LoopWeight weight, NestState state, double spent, double foreseen) {
    return true;
  }

  /** The same for the methods that it calls, whose classes would have to be rewritten. */
  default boolean repaysCallees(LoopWeight weight, NestState state, double spent, double foreseen) {
    return true;
  }

  /**
   * About how many of the program's threads are busy at once, if that is so many that it is costly
   * to make HotSpot profile their code again, and else 1. The calling thread counts as one of them.
   */
  default int contendingThreads() {
    return 1;
  }

  /** Whether streams that start now probably belong to a {@link LoopEntry#passOver} entry. */
  default boolean passesOverStreams() {
    return false;
  }

  /** Whether a method with so many instructions is worth weaving although it is not marked. */
  default boolean repaysWeaving(int instructions) {
    return true;
  }

  /**
   * Whether a method that is given a lambda is worth weaving although it is not marked. HotSpot
   * then no longer inlines it, and so no longer compiles its loop apart for each lambda.
   */
  default boolean repaysWeavingForLambda() {
    return true;
  }

  /** A class file of this size is about to be woven. This is called from within a transformer. */
  default void weaves(int bytes) {}

  /** Whether an earlier run of the program offloaded the loop with this name and checksum. */
  default boolean hasPaidBefore(String loop, int checksum) {
    return false;
  }

  /** Whether a loop may be launched on a device soon. */
  default boolean expectsDevice() {
    return true;
  }

  /**
   * Records time that a region has spent on downloads, on guards or in waiting for kernels. It
   * allocates nothing.
   */
  default void charge(String region, long nanos) {}
}
