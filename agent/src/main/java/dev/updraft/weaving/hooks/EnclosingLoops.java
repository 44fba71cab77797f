package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.NestState;
import org.jspecify.annotations.Nullable;

/**
 * Walks the running loops around a place, in its own frame and in those of its callers. The walks
 * are written out, because every entry of a hot loop makes them.
 */
final class EnclosingLoops {
  private EnclosingLoops() {}

  /** Marks them as active, so that they keep their contexts. */
  static void markActive(RegionFrame frame, @Nullable LoopPoint innermost) {
    LoopPoint start = innermost;
    for (RegionFrame at = frame; at != null; ) {
      for (LoopPoint loop = start; loop != null; loop = loop.parent()) {
        loop.markActive();
      }
      at = at.caller;
      start = at == null ? null : at.callingFrom;
    }
  }

  /**
   * Starts an entry of a loop, with what they tell of their plans and their remaining trips.
   *
   * @param haveContext if false, they are not in the frame. A planned loop gives its context up
   */
  static LoopEntry newEntry(
      RegionFrame frame, @Nullable LoopPoint innermost, boolean polls, boolean haveContext) {
    NestState enclosing = NestState.OPEN;
    for (LoopPoint loop = innermost; loop != null && !haveContext; loop = loop.parent()) {
      enclosing = loop.isPlanned() ? NestState.PLANNED : enclosing;
    }
    double entries = 1;
    RunningLoop outermost = null;
    LoopPoint start = innermost;
    for (RegionFrame at = frame; at != null; ) {
      for (LoopPoint loop = start; loop != null; loop = loop.parent()) {
        RunningLoop running = loop.runningIn(at);
        enclosing = enclosing.or(loop.state(running));
        entries *= (double) (1 + running.iterationsExpected());
        outermost = running.hasKnownEnd() ? running : outermost;
      }
      at = at.caller;
      start = at == null ? null : at.callingFrom;
    }
    LoopEntry entry = new LoopEntry(frame.region.run(), polls, enclosing);
    entry.expectLaterEntries(entries - 1);
    if (outermost != null) {
      entry.setOuterStep(outermost.step());
    }
    return entry;
  }

  static boolean exist(RegionFrame frame, @Nullable LoopPoint innermost) {
    boolean found = innermost != null;
    for (RegionFrame at = frame.caller; at != null && !found; at = at.caller) {
      found = at.callingFrom != null;
    }
    return found;
  }
}
