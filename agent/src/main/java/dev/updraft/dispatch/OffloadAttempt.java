package dev.updraft.dispatch;

import dev.updraft.bind.OperationCount;
import dev.updraft.bind.Variant;
import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ExitStores;
import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.residency.scope.Scope;
import dev.updraft.schedule.BlockedSum;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One try at offloading the rest of an entry: it finds the plan that fits, finishes its proof and
 * runs it.
 */
final class OffloadAttempt {
  /** A reordered sum of fewer operations runs on threads, so that it never waits for a driver. */
  private static final double LEAST_REORDERED_ON_DEVICE = 2e9;

  /**
   * A snapshot reads elements that may be stale on the host, which the first check of its verdict
   * brings home.
   */
  private static final int ANALYSES_PER_ATTEMPT = 2;

  private final Dispatcher dispatch;
  private final LoopGate gate;
  private final String name;
  private final LoopEntry entry;
  private final LiveValues locals;
  private final Rule rule;
  private final Scope scope;

  /** Null unless the config says {@code when: profitable}. */
  private final @Nullable EntryTimer timer;

  private EntryValues values;
  private boolean executing;
  private boolean executed;
  private boolean searched;

  /** When its last slice ended, or else 0. */
  private long slicedUntil;

  OffloadAttempt(
      LoopGate gate,
      LoopEntry entry,
      @Nullable EntryTimer timer,
      LiveValues locals,
      Rule rule,
      Scope scope) {
    this.dispatch = gate.dispatch;
    this.gate = gate;
    this.name = gate.loop.name();
    this.entry = entry;
    this.timer = timer;
    this.locals = locals;
    this.rule = rule;
    this.scope = scope;
    this.values = new EntryValues(dispatch.program, locals, scope, name);
  }

  /** Whether a launch has begun whose iterations the locals do not count yet. */
  boolean mayHaveStored() {
    return executing;
  }

  /** Whether such a launch has ended, so that the original loop must not run. */
  boolean hasStored() {
    return executed;
  }

  /**
   * When the last of its slices ended, after which the original loop may go on. 0 if it ran none.
   */
  long slicedUntil() {
    return slicedUntil;
  }

  /** Whether a search has moved the original loop on to its last iteration. */
  boolean searched() {
    return searched;
  }

  /**
   * Returns what the gate is to return, or throws {@link Refused} if the original loop is to go on.
   */
  int run(long start) {
    if (timer != null) {
      timer.awaited = null;
      timer.staysOpen = false;
    }
    BackendRunner repeat = gate.launches.repeat(locals, rule, scope);
    if (repeat != null) {
      values = repeat.launch.values();
      return run(repeat, start);
    }
    Specialisation specialisation = specialisation();
    if (specialisation == null) {
      return Gate.DECLINED;
    }
    if (!(specialisation.verdict instanceof Verdict.Planned planned)) {
      gate.coversInnerLoops = false;
      Refusal why = ((Verdict.Stays) specialisation.verdict).why();
      if (why.reason().equals(Refusal.NOT_INITIALISED)) {
        throw new Refused(why);
      }
      if (timer != null) {
        gate.hotness.refused(entry.span());
      }
      return Gate.DECLINED;
    }
    Plan plan = planned.plan();
    if (dispatch.config.when() == Config.When.NEVER) {
      announce(specialisation, plan, Variant.unbound(plan), Integer.MAX_VALUE);
      gate.disable();
      return Gate.DECLINED;
    }
    if (trips(plan) == 0) {
      return Gate.DECLINED;
    }
    CountedReports reports = specialisation.reports;
    try {
      return reports != null && reports.occur() && entry.canRevisit()
          ? runToNextReport(specialisation, plan, reports, start)
          : runWhole(specialisation, plan, start);
    } catch (Refused refused) {
      if (reports == null || slicedUntil != 0 || !reports.learnsFrom(refused.refusal())) {
        throw refused;
      }
      executing = false;
      values = new EntryValues(dispatch.program, locals, scope, name);
      return run(start);
    }
  }

  private int runWhole(Specialisation specialisation, Plan plan, long start) {
    BackendRunner whole = prove(specialisation, plan);
    whole.recorder = gate.launches;
    return run(whole, start);
  }

  /** Runs the iterations before the next one that reports, and leaves that to the original loop. */
  private int runToNextReport(
      Specialisation specialisation, Plan plan, CountedReports reports, long start) {
    int all = trips(plan);
    int gap = reports.nextGap(all, values);
    if (gap == all) {
      return runWhole(specialisation, plan, start);
    }
    if (specialisation.polls
        || verifiesAll()
        || plan.reductions().isInexact()
        || (gap < CountedReports.SHORTEST_GAP && reports.areTooClose(all, values))) {
      throw new Refused(reports.why());
    }
    gate.proved(plan, all);
    if (gap >= CountedReports.SHORTEST_GAP && !lacksRealValues()) {
      BackendRunner slice =
          runSlice(Objects.requireNonNull(specialisation.slicing), gap, (double) gap / all, start);
      announce(specialisation, plan, slice.launch.binding().variant(), all);
    }
    throw new Refused(Refusal.PROGRESS, reports.why().detail());
  }

  /** A slice cannot be verified, because the original loop would not stop where it ends. */
  private boolean verifiesAll() {
    return dispatch.config.verify() && !dispatch.tuning.verifiesSamples();
  }

  /** If so, the next visit brings them. */
  private boolean lacksRealValues() {
    if (!entry.hasStandIns() || timer == null) {
      return false;
    }
    entry.askForRealValues();
    timer.awaited = gate.specialisations.latest();
    return true;
  }

  /** Runs the next so many iterations, which are a {@code share} of the rest of the entry. */
  private BackendRunner runSlice(Slicing slicing, int trips, double share, long start) {
    values.define(slicing.plan.root().count(), trips);
    trips(slicing.plan);
    BackendRunner slice = prove(slicing.specialisation, slicing.plan);
    execute(slice, start, share);
    scope.awaitKernels();
    slicedUntil = dispatch.clock.now();
    return slice;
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
    if (lacksRealValues()) {
      return Gate.DECLINED;
    }
    int exit = Gate.DECLINED;
    try {
      exit = runProved(specialisation, whole, start);
      return exit;
    } finally {
      if (exit != Gate.DECLINED || searched || slicedUntil != 0) {
        announce(specialisation, plan, whole.launch.binding().variant(), whole.launch.trips());
      }
    }
  }

  private int runProved(Specialisation specialisation, BackendRunner whole, long start) {
    Plan plan = whole.launch.plan();
    double work = whole.launch.binding().work();
    if (specialisation.polls && work > dispatch.clock.sliceWork()) {
      return runInSlices(specialisation, plan, work, Integer.MAX_VALUE, start);
    }
    try {
      if (dispatch.config.verify()
          && (!dispatch.tuning.verifiesSamples() || whole.code.isSample())) {
        return new VerifiedEntry(
                dispatch, gate.loop.site().get(), whole.launch, whole.code, specialisation)
            .begin(entry);
      }
      return execute(whole, start, 1);
    } catch (BackendRunner.NoHeap full) {
      executing = false;
      if (specialisation.slicing == null && gate.specialisations.requireSlices(specialisation)) {
        return run(start);
      }
      if (specialisation.slicing == null) {
        throw full.refused();
      }
      return runInSlices(
          specialisation,
          plan,
          work,
          full.fewer(whole.launch.trips(), dispatch.workers.count()),
          start);
    }
  }

  /** Null if no verdict fits the entry yet. */
  private @Nullable Specialisation specialisation() {
    Specialisations known = gate.specialisations;
    Specialisation specialisation = known.find(values, rule);
    if (timer == null || gate.waiting.mustDecideNow(entry)) {
      for (int i = 0;
          i < ANALYSES_PER_ATTEMPT && specialisation == null && !known.isHopeless();
          i++) {
        dispatch.analysisThreads.await(known.request(values, rule, (verdict, snapshot) -> {}));
        specialisation = known.find(values, rule);
      }
    } else if (specialisation == null) {
      if (gate.analysis.isDue(entry, timer)) {
        MonitorFuture<Boolean> analysis =
            known.requestOne(values, rule, new PlanWarmUp(gate, entry, timer, scope));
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

  /** Throws {@link Refused} if the loop would throw before its first iteration. */
  private int trips(Plan plan) {
    for (Fault precondition : plan.nest().preconditions()) {
      if (values.holds(precondition.guard())) {
        throw new Refused(precondition.why());
      }
    }
    return (int) values.applyAsLong(plan.root().count());
  }

  private BackendRunner prove(Specialisation specialisation, Plan plan) {
    Specialisation.Bound bound = specialisation.bind(plan, values);
    ProvedEntry launch =
        new ProvedEntry(name, plan, bound.binding(), values, scope, specialisation.gather(values));
    if (gate.loop.isParallel() && launch.data().stream().anyMatch(HostData::isConfined)) {
      throw new Refused(Refusal.EXCEPTION, "its stream's threads would use a confined segment");
    }
    return new BackendRunner(dispatch, launch, bound.code(), specialisation, dispatch.log);
  }

  /**
   * Runs a launch, and stores what it leaves in locals and fields. {@code share} is its part of the
   * rest of the entry.
   */
  private int execute(BackendRunner runner, long start, double share) {
    Plan plan = runner.launch.plan();
    executing = true;
    if (timer == null) {
      runner.runOffloaded();
    } else if (!plan.reductions().isInexact()
        || BlockedSum.appliesTo(plan, runner.launch.binding())) {
      new PlacementPolicy(gate, entry, timer, runner).run(start, share);
    } else if (isSurelyLong(plan)) {
      runner.runOffloaded();
    } else {
      runner.runOnThreads(dispatch.workers.count());
    }
    executed = true;
    int exit =
        LoopExit.take(plan.nest().exits(), values, locals, new ExitStores(values, scope, name));
    searched = plan.nest().exits().get(exit).resumes();
    runner.objects.publish();
    executing = false;
    executed = false;
    return searched ? Gate.DECLINED : exit;
  }

  /** The binding's work is only a guess where the data decides how often an inner loop repeats. */
  private boolean isSurelyLong(Plan plan) {
    double work = new OperationCount(plan.root()).atMost(values);
    return Double.isFinite(work) && work >= LEAST_REORDERED_ON_DEVICE;
  }

  /**
   * Runs the entry a slice at a time, for as long as the same verdict fits. Each slice reads the
   * loop's volatile fields again, and leaves the locals with which the original loop could go on.
   *
   * @param work of the rest of the entry
   * @param mostTrips how many iterations the heap has room for
   */
  private int runInSlices(
      Specialisation specialisation, Plan plan, double work, int mostTrips, long start) {
    int all = trips(plan);
    Slicing slicing = specialisation.slicing;
    if (slicing == null
        || verifiesAll()
        || (slicing.pollsInInnerLoop && work / all > dispatch.clock.sliceWork())) {
      throw Refused.tooLarge("it cannot be cut into slices that are short enough");
    }
    int most = mostTrips;
    long begun = start;
    boolean isOnThreads = false;
    for (int left = all;
        left > 0;
        left = gate.specialisations.find(values, rule) == specialisation ? trips(plan) : 0) {
      int trips =
          Math.min(
              most,
              specialisation.polls ? slicing.trips(work / all, dispatch.workers.count()) : left);
      try {
        if (trips >= left && !isOnThreads) {
          return execute(prove(specialisation, plan), begun, (double) left / all);
        }
        // A slice cannot end the loop, and the plan that can has code of its own, which the JIT
        // would have to compile too. So on threads the last iteration is left to the original loop.
        trips = Math.min(trips, left - 1);
        if (trips == 0) {
          break;
        }
        long before = dispatch.clock.now();
        BackendRunner slice = runSlice(slicing, trips, (double) trips / all, begun);
        isOnThreads = slice.usedThreads && timer != null && !plan.reductions().isInexact();
        // The grouping of a reordered sum must not depend on timing.
        if (!plan.reductions().isInexact()) {
          slicing.took(slicedUntil - before);
        }
      } catch (BackendRunner.NoHeap full) {
        executing = false;
        most = full.fewer(Math.min(trips, left), dispatch.workers.count());
      }
      values = new EntryValues(dispatch.program, locals, scope, name);
      begun = dispatch.clock.now();
    }
    return Gate.DECLINED;
  }

  /** Tells the user of a plan that has run, or that would have but for {@code when: never}. */
  private void announce(Specialisation specialisation, Plan plan, Variant variant, int trips) {
    if (dispatch.log.recording() && specialisation.feedback.isDue(trips)) {
      specialisation.feedback.write(
          dispatch.log, dispatch.config, gate.loop.site().get(), plan, variant, rule.math(), trips);
    }
  }
}
