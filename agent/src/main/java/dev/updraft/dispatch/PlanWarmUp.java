package dev.updraft.dispatch;

import dev.updraft.bind.Binding;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.NestState;
import java.util.function.BiConsumer;

/**
 * Does on the analysis thread what the first entry of a new plan would otherwise wait for: the
 * first proof, the code for threads, and the start of the compiler.
 *
 * @param expectedNanos the expected time of the rest of the entry that asked for the analysis, or
 *     NaN
 * @param laterEntries how many entries will probably follow that one
 * @param enclosing the state of the loops around that entry. One that is still to be analysed may
 *     make this loop's code for threads needless
 * @param scope that of the entry, which belongs to its thread and is not used here
 */
record PlanWarmUp(
    LoopGate gate,
    RegionPlacement region,
    double expectedNanos,
    double laterEntries,
    NestState enclosing,
    Scope scope)
    implements BiConsumer<Specialisation, EntryValues> {
  @Override
  public void accept(Specialisation fresh, EntryValues snapshot) {
    Plan plan = ((Verdict.Planned) fresh.verdict).plan();
    // A progress report has usually become due during the analysis, but holds up no later slice.
    if (plan.nest().preconditions().stream()
            .anyMatch(
                fault ->
                    !fault.why().reason().equals(Refusal.PROGRESS) && snapshot.holds(fault.guard()))
        || snapshot.applyAsLong(plan.root().count()) == 0) {
      return;
    }
    try {
      Binding whole = fresh.bind(plan, snapshot).binding();
      int trips = (int) snapshot.applyAsLong(plan.root().count());
      // A loop whose rows are shared has no plan that could cover its inner loops.
      var unused = fresh.gather(snapshot);
      gate.proved(plan, trips);
      double work = whole.work();
      double original =
          gate.hotness.whenCompiled(
              gate.times.original(work, gate.times.plausible(work, expectedNanos)), 0, work);
      // The earlier entries could have gained from the device too, so they count towards compiling.
      double entries = Math.max(1, gate.hotness.spent() / original) + laterEntries;
      Slicing slicing =
          fresh.polls && work > gate.dispatch.clock.sliceWork() ? fresh.slicing : null;
      int part =
          slicing == null ? trips : slicing.trips(work / trips, gate.dispatch.workers.count());
      if (slicing == null || part >= trips) {
        Specialisation.Bound bound = fresh.bind(plan, snapshot);
        if (prepare(bound, original, entries)) {
          warmUp(bound.code(), entry(fresh, plan, snapshot), original);
        }
      } else {
        // Slices have code of their own. Its dry run covers them all, since they may differ.
        Specialisation.Bound bound =
            slicing.specialisation.bind(slicing.plan, slicing.first(part, snapshot));
        double share = (double) part / trips;
        if (prepare(bound, original * share, entries / share)) {
          EntryValues all = slicing.first(trips - 1, snapshot);
          warmUp(bound.code(), entry(slicing.specialisation, slicing.plan, all), original);
        }
      }
    } catch (Refused refused) {
      // An entry with these values meets the same refusal, and logs it.
    }
  }

  /** Considers the device, and returns whether threads are expected to repay their code. */
  private boolean prepare(Specialisation.Bound bound, double original, double entries) {
    int threads = gate.threads(gate.dispatch.clock.now());
    double shared = LoopTimes.guessOnThreads(bound.binding(), original, threads);
    double host = gate.times.best(bound.binding().work(), original, shared).nanos();
    PlacementPolicy.considerCompiling(
        gate, region, bound.code(), bound.binding(), original, host, entries);
    return threads > 1
        && enclosing == NestState.OPEN
        && !gate.earlier.usedDevice()
        && (!gate.dispatch.clock.isReal()
            || entries * (original - shared)
                >= gate.dispatch.breakEven.forThreadCode(bound.code().statements()));
  }

  private ProvedEntry entry(Specialisation specialisation, Plan plan, EntryValues values) {
    Binding binding = specialisation.bind(plan, values).binding();
    return new ProvedEntry(
        gate.loop.name(), plan, binding, values.copy(), scope, specialisation.gather(values));
  }

  private void warmUp(CompiledVariant code, ProvedEntry launch, double original) {
    if (!code.warmUp().start(gate.dispatch, launch, original)) {
      code.onThreads();
    } else if (!gate.dispatch.mayUseDevice()) {
      gate.firstDryRun = code.warmUp().running();
    }
  }
}
