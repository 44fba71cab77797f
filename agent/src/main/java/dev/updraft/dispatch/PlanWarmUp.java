package dev.updraft.dispatch;

import dev.updraft.bind.Binding;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.residency.scope.Scope;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Does on the analysis thread what the first entry of a new plan would otherwise wait for: the
 * first proof, the code for threads, and the start of the compiler.
 *
 * @param expectedNanos the expected time of the rest of the entry that asked for the analysis, or
 *     NaN
 * @param laterEntries how many entries will probably follow that one
 * @param scope that of the entry, which belongs to its thread and is not used here
 */
record PlanWarmUp(
    LoopGate gate, RegionPlacement region, double expectedNanos, double laterEntries, Scope scope)
    implements BiConsumer<Specialisation, EntryValues> {
  @Override
  public void accept(Specialisation fresh, EntryValues snapshot) {
    Plan plan = ((Verdict.Planned) fresh.verdict).plan();
    if (plan.nest().preconditions().stream().anyMatch(fault -> snapshot.holds(fault.guard()))
        || snapshot.applyAsLong(plan.root().count()) == 0) {
      return;
    }
    try {
      Binding whole = fresh.bind(plan, snapshot).binding();
      int trips = (int) snapshot.applyAsLong(plan.root().count());
      List<HostData> data = fresh.gather(snapshot);
      gate.proved(plan, trips);
      double work = whole.work();
      double original =
          gate.hotness.whenCompiled(gate.times.original(work, expectedNanos), 0, work);
      // The earlier entries could have gained from the device too, so they count towards compiling.
      double entries = Math.max(1, gate.hotness.spent() / original) + laterEntries;
      Slicing slicing =
          fresh.polls && work > gate.dispatch.clock.sliceWork() ? fresh.slicing : null;
      int part =
          slicing == null ? trips : slicing.trips(work / trips, gate.dispatch.workers.count());
      EntryValues values = snapshot.copy();
      if (slicing == null || part >= trips) {
        prepare(fresh, plan, values, data, original, entries);
      } else {
        // Slices have code of their own.
        values.define(slicing.plan.root().count(), part);
        double share = (double) part / trips;
        prepare(
            slicing.specialisation,
            slicing.plan,
            values,
            slicing.specialisation.gather(values),
            original * share,
            entries / share);
      }
    } catch (Refused refused) {
      // An entry with these values meets the same refusal, and logs it.
    }
  }

  private void prepare(
      Specialisation specialisation,
      Plan plan,
      EntryValues values,
      List<HostData> data,
      double original,
      double entries) {
    Dispatcher dispatch = gate.dispatch;
    Specialisation.Bound bound = specialisation.bind(plan, values);
    int threads = gate.threads(dispatch.clock.now());
    double shared = LoopTimes.guessOnThreads(bound.binding(), original, threads);
    double host = gate.times.best(bound.binding().work(), original, shared).nanos();
    PlacementPolicy.considerCompiling(
        gate, region, bound.code(), bound.binding(), original, host, entries);
    if (threads > 1 && !gate.earlier.usedDevice()) {
      bound.code().onThreads();
      if (shared < original || !dispatch.clock.isReal()) {
        ProvedEntry launch =
            new ProvedEntry(gate.loop.name(), plan, bound.binding(), values, scope, data);
        ThreadWarmUp.start(dispatch, bound.code(), launch, original);
      }
    }
  }
}
