package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.OuterStep;
import org.jspecify.annotations.Nullable;

/**
 * The state of one loop in one frame, from its entry to its exit. The frame's next entry of the
 * loop reuses it.
 */
final class RunningLoop {
  /** A loop that may end early is expected to run for at most so many times what it has done. */
  private static final int EXPECTED_GROWTH = 4;

  final LoopPoint point;
  final RegionFrame frame;

  /** What the gate knows of this entry; null if the gate has no interest in it. */
  @Nullable LoopEntry entry;

  /** Whether the next visit goes to the gate. */
  boolean visitsGate;

  /** The iterations to run before the next visit. */
  long countdown;

  /** When its last iteration started, if that was timed, and else 0. */
  long lastIteration;

  /** The span at the entry. */
  long span;

  /** The iterations that have started while it had a context. */
  long iterations;

  /** The visit is allocated in advance, so that visiting needs no heap. */
  Visit visit;

  /** The {@link OuterStep#entry}, or 0 until an inner loop has asked for it. */
  private long identity;

  RunningLoop(LoopPoint point, RegionFrame frame) {
    this.point = point;
    this.frame = frame;
    this.visit = point.newVisit(this);
  }

  /** Starts an entry that has a context. */
  void start(long spanAtEntry) {
    span = spanAtEntry;
    iterations = 0;
    lastIteration = 0;
    identity = 0;
  }

  /** Whether its iterations are being counted towards an end that its span tells. */
  boolean hasKnownEnd() {
    return iterations > 0 && span != Gate.UNKNOWN_SPAN;
  }

  OuterStep step() {
    if (identity == 0) {
      identity = System.nanoTime();
    }
    return new OuterStep(identity, iterations, iterationsLeft(), Math.max(0, span - iterations));
  }

  /** About how many iterations come after the current one. It is 0 if that is not known. */
  long iterationsLeft() {
    long left = span == Gate.UNKNOWN_SPAN ? 0 : Math.max(0, span - iterations);
    return point.mayEndEarly() ? Math.min(left, EXPECTED_GROWTH * iterations) : left;
  }

  /**
   * The same, but a loop without a known end is expected to go on for half as long as it has run.
   */
  long iterationsExpected() {
    return span == Gate.UNKNOWN_SPAN ? iterations / 2 : iterationsLeft();
  }
}
