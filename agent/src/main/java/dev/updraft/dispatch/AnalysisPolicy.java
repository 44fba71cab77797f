package dev.updraft.dispatch;

import dev.updraft.ir.Refusal;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.NestState;

/** Decides when a loop is analysed in the background. Times are nanoseconds. */
final class AnalysisPolicy {
  /** It counts like fruitless time, which is halved. So the break-even is four times the usual. */
  private static final int FEW_ITERATIONS_HANDICAP = 6;

  /** An entry that seems over so many times as long as an earlier one is probably interpreted. */
  private static final int MOST_GROWTH = 4;

  /** A stream whose function has loops is taken for long from this guess at its operations. */
  private static final double LONG_STREAM = 1e10;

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
    if (gate.hasNoIdleCore()) {
      dispatch.keepsCoresBusy = true;
    }
    return true;
  }

  /** Whether polls slow an entry down that will be over before the loop is worth an analysis. */
  boolean isWatchedInVain(LoopEntry entry, EntryTimer timer) {
    return timer.isLight()
        && dispatch.clock.isReal()
        && !gate.specialisations.wasAnalysed()
        && timer.isSettled()
        && !gate.hotness.mayRepayAnalysis(
            timer.remainingNanos() + later(entry, timer), fruitless(), timer.totalNanos());
  }

  private boolean isWanted(LoopEntry entry, EntryTimer timer) {
    Hotness hotness = gate.hotness;
    double foreseen = dispatch.jitIsIdle() ? rest(entry, timer) + later(entry, timer) : 0;
    return gate.earlier.paid()
        || isWantedUntimed(entry)
        || (hotness.deservesAnalysis(foreseen, fruitless() + handicap(timer), timer.totalNanos())
            && (!gate.hasNoIdleCore()
                || hotness.repaysBusyCores(foreseen, gate.concurrentEntries())))
        || (dispatch.accelerator.isStarted()
            && entry.enclosing() == NestState.OPEN
            && hotness.isNoticeable(fruitless())
            && gate.regionOf(entry).hasKernels());
  }

  /**
   * Whether a stream is analysed while its first entry runs. Its time is known only once that has
   * ended, so an analysis that waited for it would lose the second entry as well. In a region with
   * kernels, each entry that the JDK runs also drops all the data on the device.
   */
  private boolean isWantedUntimed(LoopEntry entry) {
    return gate.loop.form() != LoopOutline.Form.BYTECODE
        && !gate.loop.weight().flat()
        && dispatch.mayUseDevice()
        && dispatch.breakEven.hasCoresToSpare()
        && gate.specialisations.isEmpty()
        && (gate.loop.weight().guess(entry.span()) >= LONG_STREAM
            || gate.regionOf(entry).hasKernels());
  }

  /**
   * The time that the rest of this entry will probably take. HotSpot drops compiled code whenever
   * an entry takes a new path, so its first iterations can be a hundred times as slow as the
   * others. Until they are past, only earlier entries count.
   */
  private double rest(LoopEntry entry, EntryTimer timer) {
    double earlier = timer.shareLeft(entry) * gate.hotness.entries.fastest(timer.firstSpan);
    if (!timer.foreseesAfter(dispatch.breakEven.forForecast(gate.loop.weight()))) {
      return earlier;
    }
    double rest = timer.steadyRemainingNanos();
    return earlier > 0 && !timer.hasOutlastedJit() ? Math.min(rest, MOST_GROWTH * earlier) : rest;
  }

  /** The time of the entries that the loops around this one will probably still make. */
  private double later(LoopEntry entry, EntryTimer timer) {
    return Math.max(
        entry.laterEntries() * gate.hotness.entries.fastest(timer.firstSpan),
        gate.hotness.steps.later());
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
