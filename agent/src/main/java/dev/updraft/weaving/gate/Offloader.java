package dev.updraft.weaving.gate;

/** Makes the gates that woven code calls. */
public interface Offloader {
  /** Called once for a loop, when it is first worth a look, and never from within a transformer. */
  Gate gateFor(LoopOutline loop);

  /** The {@link Gate#leastSpan} with which the gate of such a loop would start. */
  default long leastSpan(LoopWeight weight) {
    return 0;
  }

  /** Whether a loop may be launched on a device soon. */
  default boolean expectsDevice() {
    return true;
  }

  /**
   * A region has spent so long on downloads, on guards or in waiting for kernels. Allocates
   * nothing.
   */
  default void charge(String region, long nanos) {}
}
