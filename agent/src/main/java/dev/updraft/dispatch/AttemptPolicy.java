package dev.updraft.dispatch;

import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.LoopEntry;

/**
 * Decides at which visits a loop's gate makes an {@link OffloadAttempt}. One that ends in the
 * original loop has cost a proof, so a loop that stays is looked at only now and then.
 */
final class AttemptPolicy {
  /** Whether loops inside it have been taken care of while it has not. */
  boolean hasCoveredInnerLoops;

  private final LoopGate gate;
  private int epoch;

  AttemptPolicy(LoopGate gate) {
    this.gate = gate;
  }

  boolean isDue(LoopEntry entry, EntryTimer timer) {
    boolean isUnanalysed = gate.specialisations.isEmpty();
    // A few long iterations would leave most threads idle, and could not be called back.
    if (timer.firstSpan < LoopGate.LEAST_COVERING_TRIPS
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
    // A long entry is worth a look as it starts and when what it waited for has come, but not at
    // every visit.
    boolean news =
        entry.iterations() == 0
            || !timer.attempted
            || awaited != null
            || (timer.staysOpen && gate.hotness.hasRepaidLastAttempt());
    return !gate.dispatch.clock.isReal()
        || (news && followsRegion(gate.regionOf(entry)))
        || gate.hotness.deservesAttempt(news ? timer.remainingNanos() : 0);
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
