package dev.updraft.dispatch;

import dev.updraft.bind.OperationCount;
import dev.updraft.bind.Variant;
import dev.updraft.config.Config;
import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.feedback.Feedback;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.residency.scope.Scope;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopSite;
import java.util.List;
import java.util.Map;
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
  private final LoopGate site;
  private final String name;
  private final LoopEntry entry;
  private final LiveValues locals;
  private final Rule rule;
  private final Scope scope;

  /** Null unless the config says {@code when: profitable}. */
  private final @Nullable EntryTimer progress;

  private EntryValues values;
  private boolean executing;
  private boolean executed;
  private boolean searched;

  OffloadAttempt(
      LoopGate site,
      LoopEntry entry,
      @Nullable EntryTimer progress,
      LiveValues locals,
      Rule rule,
      Scope scope) {
    this.dispatch = site.dispatch;
    this.site = site;
    this.name = site.loop.name();
    this.entry = entry;
    this.progress = progress;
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

  /** Whether a search has moved the original loop on to its last iteration. */
  boolean searched() {
    return searched;
  }

  /**
   * Returns what the gate is to return, or throws {@link Refused} if the original loop is to go on.
   */
  int run(long start) {
    if (progress != null) {
      progress.awaited = null;
      progress.staysOpen = false;
    }
    Specialisation fitting = specialisation();
    if (fitting == null) {
      return Gate.DECLINED;
    }
    if (!(fitting.verdict instanceof Verdict.Planned planned)) {
      Refusal why = ((Verdict.Stays) fitting.verdict).why();
      if (why.reason().equals(Refusal.NOT_INITIALISED)) {
        throw new Refused(why);
      }
      if (progress != null) {
        site.hotness.refused(entry.span());
      }
      return Gate.DECLINED;
    }
    Plan plan = planned.plan();
    if (dispatch.config.when() == Config.When.NEVER) {
      announce(fitting, plan, Variant.unbound(plan));
      site.disable();
      return Gate.DECLINED;
    }
    if (trips(plan) == 0) {
      return Gate.DECLINED;
    }
    BackendRunner whole = prove(fitting, plan);
    announce(fitting, plan, whole.launch.binding().variant());
    double work = whole.launch.binding().work();
    if (progress != null
        && plan.reductions().isInexact()
        && (!site.mayReorder(entry) || work < LoopGate.LEAST_REORDERED_WORK)) {
      throw PlacementPolicy.unprofitable();
    }
    if (entry.hasStandIns() && progress != null) {
      entry.askForRealValues();
      progress.awaited = site.specialisations.latest();
      return Gate.DECLINED;
    }
    if (fitting.polls && work > dispatch.clock.sliceWork()) {
      return runInSlices(fitting, plan, work, Integer.MAX_VALUE, start);
    }
    try {
      if (dispatch.config.verify()) {
        return new VerifiedEntry(
                dispatch, site.loop.site().get(), whole.launch, whole.code, fitting)
            .begin(entry);
      }
      return execute(whole, start, 1);
    } catch (BackendRunner.NoHeap full) {
      executing = false;
      if (fitting.slicing == null && site.specialisations.requireSlices(fitting)) {
        return run(start);
      }
      if (fitting.slicing == null) {
        throw full.refused();
      }
      return runInSlices(fitting, plan, work, fewer(whole.launch.trips(), full), start);
    }
  }

  /** Null if no verdict fits the entry yet. */
  private @Nullable Specialisation specialisation() {
    Specialisations known = site.specialisations;
    Specialisation fitting = known.find(values, rule);
    if (progress == null || site.mustDecideNow(entry)) {
      for (int i = 0; i < ANALYSES_PER_ATTEMPT && fitting == null && !known.isHopeless(); i++) {
        dispatch.analysisThread.await(known.request(values, rule, (verdict, snapshot) -> {}));
        fitting = known.find(values, rule);
      }
    } else if (fitting == null) {
      if (site.deservesAnalysis(entry, progress)) {
        MonitorFuture<Boolean> analysis =
            known.request(
                values,
                rule,
                new PlanWarmUp(
                    site, dispatch.region(entry.region().name()), progress.remainingNanos()));
        // Under a simulated clock the loop would be over long before.
        if (!dispatch.clock.isReal()) {
          dispatch.analysisThread.await(analysis);
        }
      }
      progress.awaited = known.latest();
    }
    return fitting;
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

  private BackendRunner prove(Specialisation fitting, Plan plan) {
    Specialisation.Bound bound = fitting.bind(plan, values);
    ProvedEntry launch =
        new ProvedEntry(name, plan, bound.binding(), values, scope, fitting.gather(values));
    return new BackendRunner(dispatch, launch, bound.code(), fitting, dispatch.log);
  }

  /**
   * Runs a launch, and stores what it leaves in locals and fields. {@code share} is its part of the
   * rest of the entry.
   */
  private int execute(BackendRunner execution, long start, double share) {
    Plan plan = execution.launch.plan();
    executing = true;
    if (progress == null) {
      execution.runOffloaded();
    } else if (!plan.reductions().isInexact()) {
      new PlacementPolicy(site, entry, progress, execution).run(start, share);
    } else if (isSurelyLong(plan)) {
      execution.runOffloaded();
    } else {
      execution.runOnThreads(dispatch.workers.count());
    }
    executed = true;
    int exit = leave(plan.nest().exits());
    executing = false;
    executed = false;
    return exit;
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
      Specialisation fitting, Plan plan, double work, int mostTrips, long start) {
    int all = trips(plan);
    Slicing slicing = fitting.slicing;
    if (slicing == null
        || dispatch.config.verify()
        || (slicing.pollsInInnerLoop && work / all > dispatch.clock.sliceWork())) {
      throw Refused.tooLarge("it cannot be cut into slices that are short enough");
    }
    int most = mostTrips;
    long begun = start;
    for (int left = all;
        left > 0;
        left = site.specialisations.find(values, rule) == fitting ? trips(plan) : 0) {
      int trips =
          Math.min(
              most, fitting.polls ? slicing.trips(work / all, dispatch.workers.count()) : left);
      try {
        if (trips >= left) {
          return execute(prove(fitting, plan), begun, (double) left / all);
        }
        values.define(slicing.plan.root().count(), trips);
        trips(slicing.plan);
        long before = dispatch.clock.now();
        execute(prove(slicing.specialisation, slicing.plan), begun, (double) trips / all);
        scope.awaitKernels();
        // The grouping of a reordered sum must not depend on timing.
        if (!plan.reductions().isInexact()) {
          slicing.took(dispatch.clock.now() - before);
        }
      } catch (BackendRunner.NoHeap full) {
        executing = false;
        most = fewer(Math.min(trips, left), full);
      }
      values = new EntryValues(dispatch.program, locals, scope, name);
      begun = dispatch.clock.now();
    }
    return Gate.DECLINED;
  }

  /**
   * The iterations whose working copies should fit. Throws {@link Refused} if they are too few for
   * the threads.
   */
  private int fewer(int trips, BackendRunner.NoHeap full) {
    int fewer = (int) (trips / Math.max(2, 2 * full.excess));
    if (fewer < dispatch.workers.count()) {
      throw full.refused();
    }
    return fewer;
  }

  private void announce(Specialisation fitting, Plan plan, Variant variant) {
    if (dispatch.config.info() && fitting.announced.compareAndSet(false, true)) {
      LoopSite loop = site.loop.site().get();
      String lines =
          Feedback.offloaded(
              Feedback.label(loop), loop.flow(), loop.loop(), plan, variant, rule.math());
      dispatch.log.info(Feedback.method(loop) + "\n" + lines);
    }
  }

  private int leave(List<Nest.Exit> exits) {
    int taken = 0;
    while (!values.holds(exits.get(taken).guard())) {
      taken++;
    }
    // The outs are computed from the locals at entry, so none is stored until all are known.
    LiveValues outs = locals.copy();
    Map<Integer, Expr> changed = exits.get(taken).outs();
    changed.forEach(
        (slot, value) -> {
          if (value.kind() == Kind.REF) {
            outs.setReference(slot, values.reference(value));
          } else {
            outs.setBits(slot, values.applyAsLong(value));
          }
        });
    values.store(exits.get(taken).stores());
    for (int slot : changed.keySet()) {
      locals.setBits(slot, outs.bits(slot));
      locals.setReference(slot, outs.reference(slot));
    }
    searched = exits.get(taken).resumes();
    return searched ? Gate.DECLINED : taken;
  }
}
