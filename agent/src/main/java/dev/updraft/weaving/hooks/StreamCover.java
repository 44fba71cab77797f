package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.NestState;
import java.util.List;

/**
 * Keeps the loops in the functions of a parallel stream from being looked at while the stream may
 * be offloaded as a whole. The pool's workers cannot see the stream around them, and many threads
 * that time one loop slow each other down severalfold.
 */
final class StreamCover extends BackOffTimer.Timeout {
  /** With fewer elements, each worker may stay in its first one for most of the stream's time. */
  private static final int FEWEST_ELEMENTS = 32;

  /** A stream of fewer elements covers its loops only if it is expected to end within this time. */
  private static final double BRIEF_NANOS = 10_000_000;

  /** A stream cannot hand over, so the loops within one that runs for longer are on their own. */
  private static final long LONGEST_NANOS = 1_500_000_000;

  final Gate gate;
  private final List<LoopThresholds> loops;
  private final BackOffTimer timer;
  private volatile long enteredAt;
  private volatile boolean isInForce;

  StreamCover(Gate gate, List<LoopThresholds> loops, BackOffTimer timer) {
    this.gate = gate;
    this.loops = loops;
    this.timer = timer;
  }

  /**
   * Whether an entry of a parallel stream is to cover its loops.
   *
   * @param reassociates whether sums may be reordered, which must not depend on the stream's time
   */
  static boolean suits(Gate gate, long elements, boolean reassociates) {
    return elements >= FEWEST_ELEMENTS
        || (!reassociates && gate.expectedNanos(elements) < BRIEF_NANOS);
  }

  /** Comes before each entry of the stream. */
  void entered() {
    enteredAt = System.nanoTime();
    if (!isInForce) {
      expire();
    }
  }

  @Override
  int ticks(boolean isContended) {
    return 1;
  }

  @Override
  synchronized void expire() {
    NestState state = gate.state();
    boolean holds =
        (state.coversInnerLoops() || state == NestState.UNANALYSED)
            && System.nanoTime() - enteredAt < LONGEST_NANOS
            && timer.start(this);
    if (holds != isInForce) {
      isInForce = holds;
      for (LoopThresholds loop : loops) {
        loop.cover(holds);
      }
    }
  }
}
