package dev.updraft.dispatch;

import dev.updraft.config.Rule;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.residency.scope.Scope;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.NestState;
import dev.updraft.weaving.gate.RegionRun;
import org.jspecify.annotations.Nullable;

/**
 * The gate of one loop. It times the original loop, and makes an {@link OffloadAttempt} at those
 * visits at which that may pay. Its fields are read and written without order, since a lost update
 * only changes where an entry runs.
 */
final class LoopGate implements Gate {
  /** Of the short entries with light iterations, one in so many is timed to its end. */
  private static final int TIMED_SHARE = 16;

  /** The inner loops of a parallel loop with fewer iterations may well be spread better. */
  static final int LEAST_COVERING_TRIPS = 8;

  final Dispatcher dispatch;
  final LoopOutline loop;
  final Specialisations specialisations;
  final Hotness hotness;
  final LoopTimes times = new LoopTimes();
  final AnalysisPolicy analysis;
  final AttemptPolicy attempts = new AttemptPolicy(this);
  final RecordedLaunches launches = new RecordedLaunches(this);
  final WorkerTurns turns = new WorkerTurns();
  final EnteringThreads callers = new EnteringThreads();
  final ChunkMerger merger = new ChunkMerger();
  final CoreShare cores;
  final WaitPolicy waiting;
  final EarlierRun earlier;

  /** The time that it has taken on the host beyond what a kernel probably would. */
  double missedNanos;

  /** The region for which this run has had its kernels compiled. */
  @Nullable RegionPlacement compiledFor;

  /** The region in which its peeled iteration promises to gain on a device, if there is one. */
  volatile @Nullable RegionPlacement peeledFor;

  /** Whether its latest proof held, and spread all the work that its inner loops could. */
  boolean coversInnerLoops;

  /**
   * The dry run that followed its latest analysis, if there is no device. Its inner loops wait for
   * it.
   */
  volatile @Nullable MonitorFuture<?> firstDryRun;

  /** What its kernel has saved, or would have, over the best place on the host. */
  double deviceSaving;

  /** How often it may still run one iteration, in the hope that this initialises a class. */
  int retries = 2;

  private final EntrySampling sampling = new EntrySampling(this);
  private final long leastSpan;

  private int untimedEntries;
  private boolean disabled;
  private boolean offloaded;
  private boolean hasFewIterations;
  private @Nullable RegionPlacement lastRegion;

  LoopGate(Dispatcher dispatch, LoopOutline loop) {
    this.dispatch = dispatch;
    this.loop = loop;
    this.cores = new CoreShare(dispatch, loop, callers, turns);
    this.hotness = dispatch.hotnessOf(loop);
    this.specialisations = new Specialisations(dispatch, loop, callers);
    this.leastSpan = dispatch.leastSpan(loop.weight());
    this.waiting = new WaitPolicy(this);
    this.analysis = new AnalysisPolicy(this);
    this.earlier = dispatch.profile.restore(this);
  }

  @Override
  public boolean wants(long span, boolean holding) {
    return !isDisabled()
        && (holding || span >= leastSpan)
        && (span >= hotness.backOffSpan(holding) || waiting.isLongSum(span));
  }

  @Override
  public long leastSpan() {
    long backOff = hotness.backOffSpan(false);
    return isDisabled()
        ? NEVER
        : Math.max(leastSpan, backOff == NEVER ? NEVER : Math.min(backOff, waiting.reorderedSpan));
  }

  @Override
  public NestState state() {
    RegionPlacement region = peeledFor;
    if (region != null && !region.hasLost() && dispatch.mayUseDevice() && !isDisabled()) {
      return NestState.PEELED;
    }
    if (dispatch.always() || isDisabled() || hasFewIterations) {
      return NestState.OPEN;
    }
    MonitorFuture<?> dryRun = firstDryRun;
    if (!specialisations.latest().isDone()
        || (!coversInnerLoops && dryRun != null && !dryRun.isDone())) {
      return NestState.IN_ANALYSIS;
    }
    if (specialisations.isEmpty() && earlier.analysisDelay() == 0) {
      return NestState.UNANALYSED;
    }
    return coversInnerLoops ? NestState.PLANNED : NestState.OPEN;
  }

  @Override
  public double expectedNanos(long span) {
    return hotness.entries.expected(span);
  }

  @Override
  public boolean isBackedOff() {
    return hotness.backOffSpan(false) > 0 && !isDisabled();
  }

  @Override
  public void reconsider() {
    hotness.reconsider();
  }

  /** A parallel stream keeps the cores busy even while it is not timed. */
  @Override
  public void skipped(long span) {
    double nanos = loop.isParallel() ? hotness.entries.fastest(span) : 0;
    if (nanos > 0) {
      dispatch.parallelStreams.ran((long) nanos, dispatch.clock.now());
    }
  }

  @Override
  public boolean observe(LoopEntry entry) {
    if (dispatch.analysisThreads.isCurrentThread() || isDisabled()) {
      return false;
    }
    callers.note();
    if (dispatch.always()) {
      return true;
    }
    long now = dispatch.clock.now();
    dispatch.busyThreads.note(now);
    EntryTimer timer = (EntryTimer) entry.attachment();
    if (timer == null) {
      sampling.settle(now);
      try {
        timer = new EntryTimer(entry.span(), hotness.entries.expected(entry.span()), now);
      } catch (OutOfMemoryError e) {
        // The original loop may need no heap at all.
        return false;
      }
      if (isCovered(entry)) {
        // It is timed only so that the gate backs off if such entries are short.
        entry.attach(timer);
        return false;
      }
      if (coversInnerLoops) {
        entry.region().enteredPlannedLoop();
      }
      hotness.entered(entry, now);
      attempts.entered(entry);
      timer.earlierCovered = coveredEntries(entry);
      timer.earlierInStreams = dispatch.parallelStreams.totalNanos();
      hasFewIterations = entry.span() < LEAST_COVERING_TRIPS;
      entry.attach(timer);
    } else {
      long nanos = timer.pause(now);
      timer.resume(now);
      hotness.addTimed((double) nanos);
      analysis.noteStreams(timer);
      timer.advance(entry, nanos);
      attempts.hasCoveredInnerLoops |= !offloaded && coveredEntries(entry) != timer.earlierCovered;
      if (!timer.wasSliced() && !turns.areTaken()) {
        hotness.entries.foresee(timer.firstSpan, timer.totalNanos() + timer.remainingNanos());
      }
    }
    if ((waiting.mustDecideNow(entry) && (waiting.mayReorder(entry) || specialisations.isEmpty()))
        || attempts.isDue(entry, timer)) {
      return true;
    }
    if (sampling.passesOver(entry, timer, now)) {
      entry.attach(null);
      entry.passOver();
      return false;
    }
    entry.setTooShort(analysis.isTooShort(entry, timer));
    entry.revisitAfter(analysis.isWatchedInVain(entry, timer) ? 0 : timer.nextVisit());
    return false;
  }

  @Override
  public boolean awaitsEnd(LoopEntry entry) {
    if (entry.attachment() instanceof EntryTimer timer
        && (timer.isLight()
            ? timer.isLong() || ++untimedEntries % TIMED_SHARE != 0
            : entry.isTooShort() || (entry.iterations() > 0 && isDisabled()))) {
      // The forecast stands in for the rest.
      addTimed(entry, timer.remainingNanos());
      if (timer.outlastsCompile(entry, loop.weight())) {
        entry.markLongRest();
      }
      entry.attach(null);
    }
    return entry.attachment() != null;
  }

  @Override
  public int enter(LoopEntry entry, LiveValues locals, Rule rule, Scope scope) {
    long start = dispatch.clock.now();
    EntryTimer timer = entry.attachment() instanceof EntryTimer timed ? timed : null;
    EntryLaunches launching = null;
    try {
      launching = new EntryLaunches(this, entry, timer, locals, rule, scope);
      int exit = turns.run(new OffloadAttempt(launching), start);
      if (launching.searched()) {
        // The one iteration that is left says nothing of the original loop's speed.
        entry.attach(null);
        entry.revisitAfter(0);
      }
      if (exit != DECLINED || launching.searched()) {
        launched(entry);
        return exit;
      }
    } catch (Refused refused) {
      String reason = refused.refusal().reason();
      if (reason.equals(Refusal.NOT_INITIALISED) && retries > 0 && entry.canRevisit()) {
        // The first iteration may well run the initialiser that stands in the way.
        retries--;
        entry.revisitAfter(1);
        return DECLINED;
      }
      if (reason.equals(Refusal.PROGRESS) && entry.canRevisit()) {
        // The original loop reports its progress or takes an index, and then hands over again.
        if (launching != null && launching.slicedUntil() != 0) {
          launched(entry);
        }
        if (timer != null) {
          timer.resumeAfterSlices(dispatch.clock.now());
        }
        entry.revisitAfter(1);
        return DECLINED;
      }
      dispatch.log.fallback(loop.name(), reason, refused.refusal().detail());
      if (timer != null && !reason.equals(Refusal.NOT_PROFITABLE)) {
        hotness.refused(entry.span());
        coversInnerLoops = false;
        peeledFor = null;
      }
    } catch (StackOverflowError | OutOfMemoryError e) {
      // The original loop may need neither the stack nor the heap that the agent ran out of.
      if (launching != null && launching.mayHaveStored()) {
        throw e;
      }
    } catch (RuntimeException | LinkageError e) {
      if (launching != null && launching.hasStored()) {
        throw e;
      }
      specialisations.fail(e);
    }
    long slicedUntil = launching == null ? 0 : launching.slicedUntil();
    if (slicedUntil != 0) {
      launched(entry);
    }
    if (timer != null) {
      if (slicedUntil != 0) {
        timer.resumeAfterSlices(slicedUntil);
      }
      attempts.resume(entry, timer, Math.max(start, slicedUntil));
    }
    return DECLINED;
  }

  @Override
  public void ended(LoopEntry entry) {
    turns.noteEnd();
    if (entry.attachment() instanceof EntryTimer timer) {
      long now = dispatch.clock.now();
      long nanos = timer.pause(now);
      addTimed(entry, (double) nanos);
      if (loop.isParallel()) {
        dispatch.parallelStreams.timed(nanos, now);
      }
      analysis.noteStreams(timer);
      if (timer.wasSliced() || turns.mayHaveShortened(timer.totalNanos())) {
        return;
      }
      hotness.measured(timer.firstSpan, timer.totalNanos());
      LoopTimes.Size sample = timer.sample;
      if (sample != null) {
        sample.measured(Place.ORIGINAL, timer.sampleWork, timer.totalNanos());
      }
    }
  }

  @Override
  public void verified(LoopEntry entry, int exit, LiveValues outs) {
    if (entry.attachment() instanceof VerifiedEntry verifying) {
      verifying.end(exit, outs);
    }
  }

  /**
   * Whether the loop has been offloaded, or might have been had its plan or its kernels come
   * sooner.
   */
  boolean isPromising() {
    return offloaded || missedNanos > 0 || !specialisations.latest().isDone();
  }

  /** The account of the region in which an entry runs. */
  RegionPlacement regionOf(LoopEntry entry) {
    RegionPlacement known = lastRegion;
    if (known == null || !known.name.equals(entry.region().name())) {
      known = dispatch.region(entry.region().name());
      lastRegion = known;
    }
    return known;
  }

  /** Whether its times may still be the interpreter's. */
  boolean isCold() {
    return hotness.isCold(cores.concurrentEntries());
  }

  /** The most that an entry is likely to take once HotSpot has compiled the loop. */
  double slowestWhenCompiled(double work) {
    return LoopTimes.SLOW_COMPILED_RATE * work / (loop.isParallel() ? dispatch.workers.count() : 1);
  }

  /** Notes that a plan has been proved for an entry with so many iterations. */
  void proved(Plan plan, long trips) {
    coversInnerLoops =
        plan.restructuring() == null
            && trips >= Math.max(LEAST_COVERING_TRIPS, dispatch.workers.count());
  }

  /** No later entry is looked at. */
  void disable() {
    disabled = true;
  }

  /**
   * Counts the region's entries on which a few iterations of a loop around them cannot improve.
   * Without a device that holds for any loop with a plan, even if threads have not sped it up.
   */
  private long coveredEntries(LoopEntry entry) {
    RegionRun region = entry.region();
    return region.launches() + (dispatch.mayUseDevice() ? 0 : region.plannedEntries());
  }

  /**
   * Whether the entry's time is that of a planned loop around it, and no reason for an analysis.
   */
  private boolean isCovered(LoopEntry entry) {
    return entry.enclosing() == NestState.PLANNED && !specialisations.wasAnalysed();
  }

  private void addTimed(LoopEntry entry, double nanos) {
    if (!isCovered(entry)) {
      hotness.addTimed(nanos);
    }
  }

  private void launched(LoopEntry entry) {
    hotness.offloaded();
    attempts.ended(entry, true);
    entry.region().launched();
    if (!offloaded) {
      offloaded = true;
      dispatch.hasLaunched = true;
    }
  }

  private boolean isDisabled() {
    return disabled || specialisations.isHopeless();
  }
}
