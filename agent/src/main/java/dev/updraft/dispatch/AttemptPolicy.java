package dev.updraft.dispatch;

import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.RegionRun;
import org.jspecify.annotations.Nullable;

/**
 * Decides at which visits a loop's gate makes an {@link OffloadAttempt}. One that ends in the
 * original loop has cost a proof, so a loop that stays is looked at only now and then.
 */
final class AttemptPolicy {
  /** An entry changes over only if what is left of it would take so many times its proof. */
  private static final double REST_PER_PROOF = 2;

  /** The nanoseconds that the JVM's first launch may take in code of the agent that is cold. */
  private static final double FIRST_LAUNCH = 300_000_000;

  /** With fewer nanoseconds than this to go, a task's chunk is not worth a launch of its own. */
  private static final double SHORT_CHUNK = 100_000_000;

  /** Whether loops inside it have been taken care of while it has not. */
  boolean hasCoveredInnerLoops;

  private final LoopGate gate;
  private int freeAttempts = 2;
  private int hopefulAttempts = 16;
  private int epoch;

  /** The latest entries with at least this span have been offloaded. */
  private long offloadedSpan = Gate.NEVER;

  /** The latest activation of a region that has entered the loop. */
  private @Nullable RegionRun latest;

  /** Whether the one before that had no other entry of any loop. */
  private boolean wasAlone;

  private boolean wasCovered;

  AttemptPolicy(LoopGate gate) {
    this.gate = gate;
  }

  /** Notes the start of an entry that is timed. */
  void entered(LoopEntry entry) {
    RegionRun earlier = latest;
    if (earlier != entry.region()) {
      wasAlone = earlier != null && earlier.entries() == 1;
      latest = entry.region();
    }
    boolean isCovered = entry.enclosing().coversInnerLoops();
    if (!isCovered) {
      entry.region().entered();
      if (wasCovered) {
        // The earlier attempts gave way to a loop around this one, which has come to nothing.
        grantAttempt();
      }
    }
    wasCovered = isCovered;
  }

  /** Whether an entry will probably be the only one of its region, as the last was. */
  boolean isAlone(LoopEntry entry) {
    return wasAlone && entry.region().entries() == 1 && entry.laterEntries() == 0;
  }

  /**
   * Notes how an attempt has ended. Those in vain for short entries must not stop the long ones.
   */
  void ended(LoopEntry entry, boolean offloaded) {
    long span = entry.span();
    if (entry.iterations() > 0) {
      return;
    } else if (offloaded) {
      offloadedSpan = Math.min(offloadedSpan, span);
    } else if (span >= offloadedSpan) {
      offloadedSpan = span == Gate.UNKNOWN_SPAN ? Gate.NEVER : span + 1;
    }
  }

  /**
   * The original loop goes on after an attempt, and comes back if something is being prepared for
   * it.
   */
  void resume(LoopEntry entry, EntryTimer timer, long start) {
    long now = gate.dispatch.clock.now();
    if (!gate.turns.mayHaveShortened((double) (now - start))) {
      gate.hotness.wasted((double) (now - start), timer.awaited);
      ended(entry, false);
    }
    timer.attempted = true;
    timer.resume(now);
    if (timer.awaited != null || timer.staysOpen) {
      entry.revisitAfter(timer.nextVisit());
    }
  }

  boolean isDue(LoopEntry entry, EntryTimer timer) {
    if (gate.turns.isAwaited() || (entry.iterations() == 0 && gate.merger.isGathering())) {
      return true;
    }
    // Only entries that are just starting can be merged, so the attempts are saved up for those.
    if (entry.iterations() > 0 && gate.merger.isInUse() && timer.remainingNanos() < SHORT_CHUNK) {
      return false;
    }
    boolean isUnanalysed = gate.specialisations.isEmpty();
    // A few long iterations would leave most threads idle, and could not be called back.
    if (timer.firstSpan < LoopGate.LEAST_COVERING_TRIPS
        && gate.peeledFor == null
        && (hasCoveredInnerLoops || (isUnanalysed && gate.regionOf(entry).isPreparing()))) {
      return false;
    }
    MonitorFuture<?> awaited = timer.awaited;
    if (awaited != null && !awaited.isDone()) {
      return false;
    }
    if (isUnanalysed) {
      return gate.analysis.isDue(entry, timer);
    }
    if (isTooLate(entry, timer)) {
      return false;
    }
    // A long entry is worth a look as it starts and when what it waited for has come, but not at
    // every visit.
    boolean news =
        entry.iterations() == 0
            || !timer.attempted
            || awaited != null
            || (timer.staysOpen && gate.hotness.hasRepaidLastAttempt());
    return !gate.dispatch.clock.isReal()
        || (entry.iterations() == 0 && entry.span() >= offloadedSpan)
        || (news && followsRegion(gate.regionOf(entry)))
        || gate.hotness.deservesAttempt(news ? timer.remainingNanos() : 0)
        || (entry.iterations() == 0
            && (gate.times.takesEndOfPause(gate.dispatch.clock) || takesFreeAttempt()));
  }

  /**
   * Whether too little is left of an entry to change over. Its rest needs a proof of its own, which
   * no later entry can use. And nothing suggests that another entry would repay a first launch.
   */
  boolean isTooLate(LoopEntry entry, EntryTimer timer) {
    double least = REST_PER_PROOF * gate.specialisations.proofNanos();
    if (!gate.dispatch.hasLaunched && gate.hotness.hasRunOnlyIn(timer)) {
      least = Math.max(least, FIRST_LAUNCH);
    }
    return gate.dispatch.clock.isReal() && entry.iterations() > 0 && timer.remainingNanos() < least;
  }

  /** Lets the next entry make an attempt whatever the earlier ones have cost, up to a limit. */
  void grantAttempt() {
    if (freeAttempts <= 0 && hopefulAttempts > 0) {
      hopefulAttempts--;
      freeAttempts = 1;
    }
  }

  /** The first proofs of a large nest take long, but later entries that are like them need none. */
  boolean takesFreeAttempt() {
    if (freeAttempts <= 0) {
      return false;
    }
    freeAttempts--;
    return true;
  }

  /** Whether its kernel may be launched, or its region has taken a step towards the device. */
  private boolean followsRegion(RegionPlacement region) {
    if (region.isOnDevice() && gate.compiledFor != null) {
      return true;
    }
    int earlier = epoch;
    epoch = region.hasKernels() ? region.epoch() : earlier;
    return epoch != earlier;
  }
}
