package dev.updraft.dispatch;

import dev.updraft.bind.OperationCount;
import dev.updraft.bind.Variant;
import dev.updraft.config.Rule;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ExitStores;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.live.SharedCounters;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.residency.scope.Scope;
import dev.updraft.schedule.BlockedSum;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import org.jspecify.annotations.Nullable;

/** Proves and runs the launches of one {@link OffloadAttempt}, and knows how far they have got. */
final class EntryLaunches {
  /** A reordered sum of fewer operations runs on threads, so that it never waits for a driver. */
  private static final double LEAST_REORDERED_ON_DEVICE = 2e9;

  /** The iterations of a peeled loop whose end is not known, as of one over a list. */
  private static final int GUESSED_TRIPS = 8;

  final LoopGate gate;
  final LoopEntry entry;
  final LiveValues locals;
  final Rule rule;
  final Scope scope;

  /** Null unless the config says {@code when: profitable}. */
  final @Nullable EntryTimer timer;

  /** What has been read for the next launch. */
  EntryValues values;

  private final Dispatcher dispatch;
  private final String name;
  private boolean executing;
  private boolean executed;
  private boolean searched;
  private long slicedUntil;
  private long iterations;
  private @Nullable EntryValues iterationBefore;

  EntryLaunches(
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

  /**
   * Whether such a launch has ended or has claimed indices, so that the original loop must not run.
   */
  boolean hasStored() {
    return executed;
  }

  /** When the last slice ended, after which the original loop may go on. 0 if none has run. */
  long slicedUntil() {
    return slicedUntil;
  }

  /** Whether a search has moved the original loop on to its last iteration. */
  boolean searched() {
    return searched;
  }

  /** Starts afresh from the locals, after a slice or a launch that was refused. */
  void readAgain() {
    markUnstored();
    iterationBefore = null;
    values = new EntryValues(dispatch.program, locals, scope, name);
  }

  /** Throws {@link Refused} if the loop would throw before its first iteration. */
  int trips(Plan plan) {
    for (Fault precondition : plan.nest().preconditions()) {
      if (values.holds(precondition.guard())) {
        throw new Refused(precondition.why());
      }
    }
    return (int) values.applyAsLong(plan.root().count());
  }

  /** If so, the next visit brings them. */
  boolean lacksRealValues() {
    if (!entry.hasStandIns() || timer == null) {
      return false;
    }
    entry.askForRealValues();
    timer.awaited = gate.specialisations.latest();
    return true;
  }

  BackendRunner prove(Specialisation specialisation, Plan plan) {
    Specialisation.Bound bound = specialisation.bind(plan, values);
    ProvedEntry launch =
        new ProvedEntry(name, plan, bound.binding(), values, scope, specialisation.gather(values));
    if ((gate.loop.isParallel() || specialisation.hasParallelStream)
        && launch.usesConfinedMemory()) {
      throw new Refused(Refusal.EXCEPTION, "its stream's threads would use a confined segment");
    }
    return new BackendRunner(dispatch, launch, bound.code(), specialisation, dispatch.log);
  }

  /** Proves the next so many iterations. */
  BackendRunner proveSlice(Slicing slicing, int trips) {
    values.define(slicing.plan.root().count(), trips);
    trips(slicing.plan);
    return prove(slicing.specialisation, slicing.plan);
  }

  /** As {@link #execute}, and waits for the kernels. */
  void executeSlice(BackendRunner slice, long start, double share) {
    execute(slice, start, share);
    scope.awaitKernels();
    slicedUntil = dispatch.clock.now();
  }

  /**
   * Runs a launch, and stores what it leaves in locals and fields. {@code share} is its part of the
   * rest of the entry.
   */
  int execute(BackendRunner runner, long start, double share) {
    executing = true;
    try {
      place(runner, start, share);
    } catch (Refused | BackendRunner.NoHeap declined) {
      if (!runner.hasClaimed()) {
        throw declined;
      }
      // No other thread will run these iterations, and the original loop cannot.
      executed = true;
      runner.runClaimed();
    } finally {
      executed |= runner.hasClaimed();
    }
    markStored();
    return leave(runner.launch.plan().nest(), runner.objects::publish);
  }

  /**
   * Runs a peeled iteration without waiting for its kernels, and starts afresh from the locals that
   * it leaves.
   */
  void executeIteration(BackendRunner iteration, long start) {
    try {
      execute(iteration, start, 1 / iterationsOf(entry.span()));
    } catch (BackendRunner.NoHeap full) {
      throw full.refused();
    }
    iterations++;
    slicedUntil = dispatch.clock.now();
    readAgain();
    iterationBefore = iteration.launch.values();
  }

  /** The values of the peeled iteration that has just run, if one has. */
  @Nullable EntryValues iterationBefore() {
    return iterationBefore;
  }

  /** About how many iterations a peeled loop with this span has. */
  static double iterationsOf(long span) {
    return span == Gate.UNKNOWN_SPAN ? GUESSED_TRIPS : Math.max(1, span);
  }

  /** How many peeled iterations have run. */
  long iterations() {
    return iterations;
  }

  /** As {@link #execute} for a serial plan, on this thread. */
  int executeInOrder(BackendRunner runner) {
    executing = true;
    try {
      runner.runOnThreads(1);
    } catch (BackendRunner.NoHeap full) {
      throw full.refused();
    }
    markStored();
    return leave(runner.launch.plan().nest(), runner.objects::publish);
  }

  /** Runs a launch that has other threads' iterations too, and brings its results to the host. */
  void executeForOthers(BackendRunner runner, long start, double share) {
    executing = true;
    place(runner, start, share);
    markStored();
    scope.sync(name, "the tasks whose chunks it has run go on");
  }

  /** Stores what a nest that has run leaves in locals and fields. Returns as {@link #execute}. */
  int leave(Nest nest, Runnable storeObjects) {
    int exit = LoopExit.take(nest.exits(), values, locals, new ExitStores(values, scope, name));
    searched = nest.exits().get(exit).resumes();
    storeObjects.run();
    SharedCounters.addTallies(nest.exits().get(exit).stores(), values);
    markUnstored();
    return searched ? Gate.DECLINED : exit;
  }

  /** Iterations have run that the locals do not count yet. */
  void markStored() {
    executing = true;
    executed = true;
  }

  /** The locals and the data agree again. */
  void markUnstored() {
    executing = false;
    executed = false;
  }

  private void place(BackendRunner runner, long start, double share) {
    Plan plan = runner.launch.plan();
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
  }

  /** The binding's work is only a guess where the data decides how often an inner loop repeats. */
  private boolean isSurelyLong(Plan plan) {
    double work = new OperationCount(plan.root()).atMost(values);
    return Double.isFinite(work) && work >= LEAST_REORDERED_ON_DEVICE;
  }

  /** Tells the user of a plan that has run, or that would have but for {@code when: never}. */
  void announce(Specialisation specialisation, Plan plan, Variant variant, int trips) {
    if (dispatch.log.recording() && specialisation.feedback.isDue(trips)) {
      specialisation.feedback.write(
          dispatch.log, dispatch.config, gate.loop.site().get(), plan, variant, rule.math(), trips);
    }
  }
}
