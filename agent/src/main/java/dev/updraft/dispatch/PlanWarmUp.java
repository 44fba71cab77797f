package dev.updraft.dispatch;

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
      Specialisation.Bound bound = fresh.bind(plan, snapshot);
      List<HostData> data = fresh.gather(snapshot);
      gate.proved(plan, snapshot.applyAsLong(plan.root().count()));
      double work = bound.binding().work();
      double original =
          gate.hotness.whenCompiled(gate.times.original(work, expectedNanos), 0, work);
      int threads = gate.threads(gate.dispatch.clock.now());
      double shared = LoopTimes.guessOnThreads(bound.binding(), original, threads);
      double host = gate.times.best(work, original, shared).nanos();
      // The earlier entries could have gained from the device too, so they count towards compiling.
      double entries = Math.max(1, gate.hotness.spent() / original) + laterEntries;
      PlacementPolicy.considerCompiling(
          gate, region, bound.code(), bound.binding(), original, host, entries);
      if (threads > 1 && !gate.earlier.usedDevice()) {
        bound.code().onThreads();
        if (shared < original || !gate.dispatch.clock.isReal()) {
          ProvedEntry launch =
              new ProvedEntry(
                  gate.loop.name(), plan, bound.binding(), snapshot.copy(), scope, data);
          ThreadWarmUp.start(gate.dispatch, bound.code(), launch, original);
        }
      }
    } catch (Refused refused) {
      // An entry with these values meets the same refusal, and logs it.
    }
  }
}
