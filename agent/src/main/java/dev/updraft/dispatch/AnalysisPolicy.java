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

  /** An entry with long iterations is watched until no more than this share of it is left. */
  private static final double MOST_LEFT_UNWATCHED = 0.75;

  private static final double FORECAST_MARGIN = 1.5;

  /** For so long, threads that share the counters of profiled code make any forecast too long. */
  private static final double CONTENDED_WARM_UP = 300_000_000;

  /**
   * Up to this time of a loop, the JIT takes cores from it, and only a part of a forecast counts.
   */
  private static final double CONTENDED_COMPILING = 1_500_000_000;

  /** The part of a forecast that counts until then. */
  private static final double EARLY_SHARE = 0.8;

  // These are shares of a loop's time.
  private static final double HALF = 0.5;
  private static final double NEARLY_ALL = 0.8;

  /** C1 has compiled a small loop by the time that it has run for so long. */
  private static final double FIRST_COMPILE = 40_000_000;

  /** C2 has done so by this time. Until then the loop runs in code that is being profiled. */
  private static final double SECOND_COMPILE = 120_000_000;

  private static final int INTERPRETED_SLOWDOWN = 20;
  private static final int PROFILED_SLOWDOWN = 4;

  private final LoopGate gate;
  private final Dispatcher dispatch;

  private double inStreams;

  /** It is remembered, because the first thread of each batch of tasks finds the cores idle. */
  private boolean hasHadNoIdleCore;

  AnalysisPolicy(LoopGate gate) {
    this.gate = gate;
    this.dispatch = gate.dispatch;
  }

  /** Whether another analysis is due. */
  boolean isDue(LoopEntry entry, EntryTimer timer) {
    hasHadNoIdleCore =
        hasHadNoIdleCore || (gate.callers.areSeveral() && gate.cores.hasNoIdleCore());
    if (!gate.specialisations.latest().isDone()
        || entry.enclosing().coversInnerLoops()
        || !isWanted(entry, timer)) {
      return false;
    }
    if (!dispatch.mayUseDevice() && gate.cores.hasNoIdleCore()) {
      dispatch.log.fallback(
          gate.loop.name(), Refusal.NOT_PROFITABLE, "there is no device, and no core is idle");
      gate.hotness.refused(entry.span());
      return false;
    }
    if (competesForCores()) {
      dispatch.keepsCoresBusy = true;
    }
    return true;
  }

  /** Counts the parallel streams that have ended since an entry's last visit. */
  void noteStreams(EntryTimer timer) {
    long total = dispatch.parallelStreams.totalNanos();
    inStreams += (double) (total - timer.earlierInStreams);
    timer.earlierInStreams = total;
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

  /**
   * Whether an entry will be over before its loop, or any within that, is worth an analysis. Its
   * iterations are taken to grow like those of a triangle, and a little more.
   */
  boolean isTooShort(LoopEntry entry, EntryTimer timer) {
    return dispatch.clock.isReal()
        && timer.isSettled()
        && timer.shareLeft(entry) <= MOST_LEFT_UNWATCHED
        && !gate.specialisations.wasAnalysed()
        && !dispatch.accelerator.isStarted()
        && !gate.hotness.mayRepayAnalysis(
            FORECAST_MARGIN * timer.remainingNanosOfTriangle() + later(entry, timer),
            0,
            timer.totalNanos());
  }

  /**
   * Whether the loop keeps the cores busy with parallel streams, and its first analysis is not
   * {@link #isAffordable affordable}.
   */
  boolean isPremature(LoopEntry entry, EntryTimer timer) {
    return gate.hotness.timed() >= FIRST_COMPILE
        && streamsTakeMoreThan(HALF)
        && !gate.specialisations.wasAnalysed()
        && !isAffordable(believed(entry, timer, later(entry, timer)));
  }

  /** The part of the loop's time in which parallel streams have run. */
  double inStreams() {
    return inStreams;
  }

  /** Counts streams that were not timed. */
  void addStreams(double nanos) {
    inStreams += nanos;
  }

  private boolean isWanted(LoopEntry entry, EntryTimer timer) {
    Hotness hotness = gate.hotness;
    double foreseen = dispatch.jitIsIdle() ? rest(entry, timer) + later(entry, timer) : 0;
    return gate.earlier.paid()
        || isWantedUntimed(entry)
        || (hotness.deservesAnalysis(foreseen, fruitless() + handicap(timer), timer.totalNanos())
            && !endsTooSoon(entry, timer, foreseen)
            && repaysBusyCores(entry, timer, foreseen))
        || (dispatch.accelerator.isStarted()
            && entry.enclosing() == NestState.OPEN
            && hotness.isNoticeable(fruitless())
            && gate.regionOf(entry).hasKernels());
  }

  /**
   * Whether a loop's only entry so far may be over before the JVM's first analysis could offload
   * it. Until HotSpot has compiled the loop, only a far longer forecast tells otherwise.
   */
  private boolean endsTooSoon(LoopEntry entry, EntryTimer timer, double foreseen) {
    return dispatch.clock.isReal()
        && !dispatch.breakEven.hasAnalysed()
        && entry.iterations() > 0
        && gate.hotness.hasRunOnlyIn(timer)
        && !(foreseen + timer.totalNanos() / 2 >= BreakEven.FIRST_OFFLOAD * coldSlowdown(timer));
  }

  /** How many times too long the forecast of a loop's first entry may still be. */
  private static int coldSlowdown(EntryTimer timer) {
    if (timer.foreseesAfter(SECOND_COMPILE)) {
      return 1;
    }
    return timer.foreseesAfter(FIRST_COMPILE) ? PROFILED_SLOWDOWN : INTERPRETED_SLOWDOWN;
  }

  /** Whether the loop is worth what an analysis takes from the program's own threads. */
  private boolean repaysBusyCores(LoopEntry entry, EntryTimer timer, double foreseen) {
    double believed = believed(entry, timer, foreseen);
    return (!competesForCores()
            || gate.hotness.repaysBusyCores(believed, gate.cores.concurrentEntries()))
        && isAffordable(believed);
  }

  /** The part of a forecast that counts on busy cores. */
  private double believed(LoopEntry entry, EntryTimer timer, double foreseen) {
    double timed = gate.hotness.timed() / gate.cores.concurrentEntries();
    if (timed < CONTENDED_WARM_UP) {
      return 0;
    }
    double share = timed < CONTENDED_COMPILING ? EARLY_SHARE : 1;
    return share * (timer.hasOutlastedJit() ? foreseen : Math.min(foreseen, later(entry, timer)));
  }

  private boolean streamsTakeMoreThan(double share) {
    return dispatch.clock.isReal() && inStreams > share * gate.hotness.timed();
  }

  /** Whether the program's own threads run the loop on all cores, or have done so. */
  private boolean runsOnAllCores() {
    return hasHadNoIdleCore || gate.cores.hasNoIdleCore();
  }

  /** Whether an analysis would take its cores from the program's threads. */
  private boolean competesForCores() {
    return runsOnAllCores()
        || (dispatch.clock.isReal()
            && dispatch.parallelStreams.keepCoresBusy(dispatch.clock.now()));
  }

  /**
   * Only a device can speed up a loop that uses all cores, and its driver and compiler take
   * seconds. So such a loop waits until the process is long enough to bear an analysis in vain.
   * Without a device, one that does little but run long parallel streams waits for good.
   */
  private boolean isAffordable(double foreseen) {
    if (!dispatch.mayUseDevice()
        && streamsTakeMoreThan(NEARLY_ALL)
        && dispatch.parallelStreams.areLong()) {
      return false;
    }
    return !(runsOnAllCores() || streamsTakeMoreThan(HALF))
        || dispatch.accelerator.isStarted()
        || gate.hotness.lengthOfProcess((double) dispatch.uptime(), foreseen)
            >= BreakEven.SHORTEST_BUSY_PROCESS;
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
        && ((gate.loop.weight().guess(entry.span()) >= LONG_STREAM && isAffordable(0))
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
