package dev.updraft.dispatch;

import dev.updraft.weaving.gate.LoopEntry;
import org.jspecify.annotations.Nullable;

/**
 * Passes over most entries of a loop around parallel streams, for as long as no analysis is
 * affordable. Watching a stream takes microseconds in which all other cores wait, and thousands of
 * streams would also make HotSpot compile the agent's code beside them. Times are nanoseconds.
 */
final class EntrySampling {
  /** A longer entry may be the one that makes an analysis affordable. */
  private static final double LONGEST = 100_000_000;

  /** One entry in so many is watched all the same. */
  private static final int WATCHED_SHARE = 32;

  /** By this entry the times have changed much since the first. */
  private static final int FIRST_SAMPLE = 6;

  private final LoopGate gate;
  private int candidates;

  /** What streams took of the latest watched entries. The first ones have more cold serial code. */
  private double shareOfStreams;

  // These are the loop's totals as of the last entry that was passed over.
  private double timedSoFar;
  private double inStreamsSoFar;

  /** The latest entry, if it was passed over. */
  private @Nullable Unwatched latest;

  private record Unwatched(long start, long span, double expected) {}

  EntrySampling(LoopGate gate) {
    this.gate = gate;
  }

  /**
   * Counts the latest entry as the next one starts, if it was passed over. Its end is not known, so
   * it is taken to have lasted as long as earlier ones, or until now if that is sooner.
   */
  void settle(long now) {
    Unwatched entry = latest;
    latest = null;
    if (entry == null || gate.callers.areSeveral()) {
      return;
    }
    double nanos = Math.min(entry.expected, (double) (now - entry.start));
    gate.hotness.entries.measured(entry.span, nanos);
    double watched = gate.hotness.timed() - timedSoFar;
    if (watched > 0) {
      shareOfStreams = (gate.analysis.inStreams() - inStreamsSoFar) / watched;
    }
    gate.hotness.addTimed(nanos);
    gate.analysis.addStreams(shareOfStreams * nanos);
    gate.dispatch.parallelStreams.ran((long) (shareOfStreams * nanos), now);
    timedSoFar = gate.hotness.timed();
    inStreamsSoFar = gate.analysis.inStreams();
  }

  /**
   * Whether an entry is to run without being watched. None is if a sum may be reordered, since its
   * result must not depend on any timing.
   */
  boolean passesOver(LoopEntry entry, EntryTimer timer, long now) {
    double expected = timer.remainingNanos();
    boolean passes =
        entry.iterations() == 0
            && entry.canRevisit()
            && expected < LONGEST
            && !gate.callers.areSeveral()
            && gate.analysis.isPremature(entry, timer)
            && !gate.dispatch.config.reassociates()
            && !isSample(++candidates);
    if (passes) {
      latest = new Unwatched(now, entry.span(), expected);
      gate.dispatch.parallelStreams.passOverUntil(now + (long) expected);
    }
    return passes;
  }

  private static boolean isSample(int number) {
    return number % WATCHED_SHARE == 0 || number == FIRST_SAMPLE;
  }
}
