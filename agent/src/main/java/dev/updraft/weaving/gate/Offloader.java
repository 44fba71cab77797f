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
   * The time, past and foreseen, that such a loop must take for its inner loops to be looked at.
   */
  default double leastNanosOfNest(LoopWeight weight) {
    return 0;
  }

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
