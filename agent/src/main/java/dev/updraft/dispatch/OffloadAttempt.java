package dev.updraft.dispatch;

import dev.updraft.bind.Variant;
import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopEntry;
import org.jspecify.annotations.Nullable;

/**
 * One try at offloading the rest of an entry: it finds the plan that fits, finishes its proof and
 * runs it.
 */
final class OffloadAttempt {
  /**
   * A snapshot reads elements that may be stale on the host, which the first check of its verdict
   * brings home.
   */
  private static final int ANALYSES_PER_ATTEMPT = 2;

  private final EntryLaunches launches;
  private final Dispatcher dispatch;
  private final LoopGate gate;
  private final LoopEntry entry;
  private final Rule rule;
  private final @Nullable EntryTimer timer;

  OffloadAttempt(EntryLaunches launches) {
    this.launches = launches;
    this.gate = launches.gate;
    this.dispatch = gate.dispatch;
    this.entry = launches.entry;
    this.timer = launches.timer;
    this.rule = launches.rule;
  }

  /**
   * Returns what the gate is to return, or throws {@link Refused} if the original loop is to go on.
   */
  int run(long start) {
    int exit = attempt(start);
    if (launches.iterations() == 0) {
      return exit;
    }
    for (long done = 0; done < launches.iterations() && launches.iterations() != entry.span(); ) {
      done = launches.iterations();
      exit = attempt(launches.slicedUntil());
      if (exit != Gate.DECLINED || launches.searched()) {
        // An earlier entry has left a plan for all the iterations, which fits the rest of this one.
        return exit;
      }
    }
    // The original loop ends, or runs an iteration that has no plan and then hands over again.
    if (entry.canRevisit()) {
      throw new Refused(Refusal.PROGRESS, "its iterations run one at a time");
    }
    return Gate.DECLINED;
  }

  /** Runs the rest of the entry, or else one peeled iteration. */
  private int attempt(long start) {
    if (timer != null) {
      timer.awaited = null;
      timer.staysOpen = false;
    }
    BackendRunner repeat = gate.launches.repeat(launches.locals, rule, launches.scope);
    if (repeat != null) {
      launches.values = repeat.launch.values();
      return run(repeat, start);
    }
    Specialisation specialisation = specialisation();
    if (specialisation == null) {
      return Gate.DECLINED;
    }
    if (!(specialisation.verdict instanceof Verdict.Planned planned)) {
      if (launches.iterations() > 0) {
        return Gate.DECLINED;
      }
      gate.coversInnerLoops = false;
      gate.peeledFor = null;
      Refusal why = ((Verdict.Stays) specialisation.verdict).why();
      if (why.reason().equals(Refusal.NOT_INITIALISED)) {
        throw new Refused(why);
      }
      if (specialisation.inOrder != null) {
        return new InOrderEntry(launches, specialisation.inOrder).run();
      }
      if (timer != null) {
        gate.hotness.refused(entry.span());
      }
      return Gate.DECLINED;
    }
    Plan plan = planned.plan();
    if (dispatch.config.when() == Config.When.NEVER) {
      launches.announce(specialisation, plan, Variant.unbound(plan), Integer.MAX_VALUE);
      gate.disable();
      return Gate.DECLINED;
    }
    if (specialisation.claims) {
      gate.turns.begin();
      if (launches.values.applyAsLong(plan.root().count()) < 2) {
        return Gate.DECLINED;
      }
    }
    if (launches.trips(plan) == 0) {
      return Gate.DECLINED;
    }
    int merged = new MergedEntry(launches, specialisation, plan).run(start);
    return merged != Gate.DECLINED ? merged : run(specialisation, plan, start);
  }

  private int run(Specialisation specialisation, Plan plan, long start) {
    CountedReports reports = specialisation.reports;
    try {
      if (reports != null && reports.occur() && entry.canRevisit()) {
        int all = launches.trips(plan);
        int gap = reports.nextGap(all, launches.values);
        if (gap < all) {
          return new SlicedEntry(launches, specialisation, plan).runToReport(reports, gap, start);
        }
      }
      BackendRunner whole = launches.prove(specialisation, plan);
      // A repeated entry would not be offered for merging.
      whole.recorder = specialisation.chunkShape == null ? gate.launches : null;
      return run(whole, start);
    } catch (Refused refused) {
      if (reports == null
          || launches.slicedUntil() != 0
          || !reports.learnsFrom(refused.refusal())) {
        throw refused;
      }
      launches.readAgain();
      return attempt(start);
    }
  }

  private int run(BackendRunner whole, long start) {
    Specialisation specialisation = whole.specialisation;
    Plan plan = whole.launch.plan();
    double work = whole.launch.binding().work();
    if (timer != null && plan.reductions().isInexact() && !gate.waiting.reorders(entry, work)) {
      throw PlacementPolicy.unprofitable();
    }
    if (entry.iterations() == 0) {
      gate.proved(plan, whole.launch.trips());
    }
    if (launches.lacksRealValues()) {
      return Gate.DECLINED;
    }
    if (plan.isPeeled()) {
      launches.executeIteration(whole, start);
      launches.announce(specialisation, plan, whole.launch.binding().variant(), Integer.MAX_VALUE);
      return Gate.DECLINED;
    }
    int exit = Gate.DECLINED;
    try {
      exit = runProved(specialisation, whole, start);
      return exit;
    } finally {
      if (exit != Gate.DECLINED || launches.searched() || launches.slicedUntil() != 0) {
        launches.announce(
            specialisation, plan, whole.launch.binding().variant(), whole.launch.trips());
      }
    }
  }

  private int runProved(Specialisation specialisation, BackendRunner whole, long start) {
    Plan plan = whole.launch.plan();
    double work = whole.launch.binding().work();
    if (specialisation.claims) {
      return new SlicedEntry(launches, specialisation, plan).runClaimed(work, start);
    }
    if (specialisation.polls && work > dispatch.clock.sliceWork()) {
      return new SlicedEntry(launches, specialisation, plan).runAll(work, Integer.MAX_VALUE, start);
    }
    try {
      if (dispatch.config.verify()
          && (!dispatch.tuning.verifiesSamples() || whole.code.isSample())) {
        return new VerifiedEntry(
                dispatch, gate.loop.site().get(), whole.launch, whole.code, specialisation)
            .begin(entry);
      }
      return launches.execute(whole, start, 1);
    } catch (BackendRunner.NoHeap full) {
      launches.readAgain();
      if (specialisation.slicing == null && gate.specialisations.requireSlices(specialisation)) {
        return attempt(start);
      }
      if (specialisation.slicing == null) {
        throw full.refused();
      }
      if (gate.specialisations.find(launches.values, rule) != specialisation) {
        return Gate.DECLINED;
      }
      return new SlicedEntry(launches, specialisation, plan)
          .runAll(work, full.fewer(whole.launch.trips(), dispatch.workers.count()), start);
    }
  }

  /** Null if no verdict fits the entry yet. */
  private @Nullable Specialisation specialisation() {
    Specialisations known = gate.specialisations;
    Specialisations.Traced traced =
        known.findTraced(launches.values, launches.iterationBefore(), rule);
    if (traced != null) {
      launches.values = traced.values();
      return traced.specialisation();
    }
    Specialisation specialisation = known.find(launches.values, rule);
    if (timer == null
        || gate.waiting.mustDecideNow(entry)
        || (specialisation == null && gate.waiting.keepsDataByWaiting(entry, launches.scope))) {
      for (int i = 0;
          i < ANALYSES_PER_ATTEMPT && specialisation == null && !known.isHopeless();
          i++) {
        dispatch.analysisThreads.await(
            known.request(launches.values, rule, (verdict, snapshot) -> {}));
        specialisation = known.find(launches.values, rule);
      }
    } else if (specialisation == null) {
      if (gate.analysis.isDue(entry, timer)) {
        MonitorFuture<Boolean> analysis =
            known.requestOne(
                launches.values, rule, new PlanWarmUp(gate, entry, timer, launches.scope));
        gate.hotness.analysisStarted();
        gate.regionOf(entry).prepares(analysis);
        // Under a simulated clock the loop would be over long before.
        if (!dispatch.clock.isReal()) {
          dispatch.analysisThreads.await(analysis);
        }
      }
      timer.awaited = known.latest();
    }
    return specialisation;
  }
}
