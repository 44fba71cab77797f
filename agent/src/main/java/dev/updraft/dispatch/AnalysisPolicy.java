package dev.updraft.dispatch;

import dev.updraft.ir.Refusal;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.NestState;

/** Decides when a loop is analysed in the background. Times are nanoseconds. */
final class AnalysisPolicy {
  private static final int FEW_ITERATIONS_HANDICAP = 6;

  private final LoopGate gate;
  private final Dispatcher dispatch;

  AnalysisPolicy(LoopGate gate) {
    this.gate = gate;
    this.dispatch = gate.dispatch;
  }

  /** Whether another analysis is due. */
  boolean isDue(LoopEntry entry, EntryTimer timer) {
    if (!gate.specialisations.latest().isDone()
        || entry.enclosing().coversInnerLoops()
        || !isWanted(entry, timer)) {
      return false;
    }
    if (!dispatch.mayUseDevice() && gate.hasNoIdleCore()) {
      dispatch.log.fallback(
          gate.loop.name(), Refusal.NOT_PROFITABLE, "there is no device, and no core is idle");
      gate.hotness.refused(entry.span());
      return false;
    }
    return true;
  }

  /** Whether polls slow an entry down that will be over before the loop is worth an analysis. */
  boolean isWatchedInVain(LoopEntry entry, EntryTimer timer) {
    return timer.isLight()
        && dispatch.clock.isReal()
        && !gate.specialisations.wasAnalysed()
        && timer.isSettled()
        && !gate.hotness.mayRepayAnalysis(foreseen(entry, timer), fruitless());
  }

  private boolean isWanted(LoopEntry entry, EntryTimer timer) {
    Hotness hotness = gate.hotness;
    double foreseen = foreseen(entry, timer);
    return gate.earlier.paid()
        || (hotness.deservesAnalysis(foreseen, fruitless() + handicap(timer))
            && (!gate.hasNoIdleCore()
                || hotness.repaysBusyCores(foreseen, gate.concurrentEntries())))
        || (dispatch.accelerator.isStarted()
            && entry.enclosing() == NestState.OPEN
            && hotness.isNoticeable(fruitless())
            && gate.regionOf(entry).hasKernels());
  }

  /** The time that the loop will probably still take, in this entry and in later ones. */
  private double foreseen(LoopEntry entry, EntryTimer timer) {
    double later = entry.laterEntries() * gate.hotness.entries.fastest(timer.firstSpan);
    return timer.remainingNanos() + later;
  }

  /**
   * A few long iterations usually hold whole nests. Their analysis takes many times as long as the
   * loop's own code suggests, and the nests may do as well on their own.
   */
  private double handicap(EntryTimer timer) {
    return timer.firstSpan < LoopGate.LEAST_COVERING_TRIPS
        ? FEW_ITERATIONS_HANDICAP * dispatch.breakEven.forAnalysis(gate.loop.weight())
        : 0;
  }

  private double fruitless() {
    return (double) dispatch.fruitlessNanos.get() + gate.earlier.analysisDelay();
  }
}
