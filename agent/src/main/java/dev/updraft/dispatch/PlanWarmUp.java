package dev.updraft.dispatch;

import dev.updraft.bind.Binding;
import dev.updraft.bind.WorkProfile;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.NestState;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Does on the analysis thread what the first entry of a new plan would otherwise wait for: the
 * first proof, the code for threads, and the start of the compiler.
 */
final class PlanWarmUp implements BiConsumer<Specialisation, EntryValues> {
  /** These have usually come true during the analysis, but hold up no later slice. */
  private static final Set<String> PASSING = Set.of(Refusal.PROGRESS, Refusal.OVERTAKEN);

  private final LoopGate gate;
  private final RegionPlacement region;
  private final long span;
  private final double shareLeft;

  /** The expected time of the rest of the entry that asked for the analysis, or NaN. */
  private final double expectedNanos;

  /** Whether that forecast may have come from the interpreter. */
  private final boolean wasCold;

  private final double laterEntries;

  /** A loop around the entry that is still to be analysed may make code for threads needless. */
  private final NestState enclosing;

  /** That of the entry, which belongs to its thread and is not used here. */
  private final Scope scope;

  /** Takes what it needs of an entry, which goes on meanwhile. */
  PlanWarmUp(LoopGate gate, LoopEntry entry, EntryTimer timer, Scope scope) {
    this.gate = gate;
    this.region = gate.regionOf(entry);
    this.span = timer.firstSpan;
    this.shareLeft = timer.shareLeft(entry);
    this.expectedNanos = timer.remainingNanos();
    this.wasCold = gate.isCold();
    this.laterEntries = entry.laterEntries();
    this.enclosing = entry.enclosing();
    this.scope = scope;
  }

  @Override
  public void accept(Specialisation fresh, EntryValues snapshot) {
    Plan plan = ((Verdict.Planned) fresh.verdict).plan();
    if (plan.nest().preconditions().stream()
            .anyMatch(
                fault -> !PASSING.contains(fault.why().reason()) && snapshot.holds(fault.guard()))
        || snapshot.applyAsLong(plan.root().count()) == 0) {
      return;
    }
    try {
      Specialisation.Bound whole = fresh.bind(plan, snapshot);
      int trips = (int) snapshot.applyAsLong(plan.root().count());
      // A loop whose rows are shared has no plan that could cover its inner loops.
      var unused = fresh.gather(snapshot);
      gate.proved(plan, trips);
      double work = whole.binding().work();
      if (plan.isPeeled()) {
        considerDevice(whole);
        return;
      }
      double expected =
          expectedNanos * (shareLeft < 1 ? WorkProfile.growth(plan.root(), snapshot) : 1);
      double original =
          gate.hotness.whenCompiled(
              gate.times.original(work, gate.times.plausible(work, expected)),
              shareLeft * gate.hotness.entries.fastest(span),
              wasCold ? gate.slowestWhenCompiled(work) : Double.POSITIVE_INFINITY);
      // The earlier entries could have gained from the device too, so they count towards compiling.
      double entries = gate.hotness.entriesSoFar(original) + laterEntries;
      Slicing slicing = fresh.slicing;
      int part = firstSlice(fresh, work, trips);
      if (slicing == null || part >= trips) {
        if (prepare(whole, original, entries)) {
          warmUp(whole.code(), entry(fresh, plan, snapshot), original);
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

  /** For a peeled iteration, which never runs on threads unless it must. */
  private void considerDevice(Specialisation.Bound iteration) {
    double trips = EntryLaunches.iterationsOf(span);
    double original = gate.hotness.entries.fastest(span) / trips;
    if (original > 0) {
      new CompilePolicy(gate, region, iteration.code(), iteration.binding())
          .considerIteration(
              original, original, gate.hotness.spent() / original + trips * laterEntries);
    }
  }

  /** How many of an entry's iterations its first launch would have. */
  private int firstSlice(Specialisation fresh, double work, int trips) {
    int threads = gate.dispatch.workers.count();
    if (fresh.claims) {
      return Math.max(1, fresh.claimedTrips(work, expectedNanos, trips, threads));
    }
    return fresh.slicing != null && fresh.polls && work > gate.dispatch.clock.sliceWork()
        ? fresh.slicing.trips(work / trips, threads)
        : trips;
  }

  /** Considers the device, and returns whether threads are expected to repay their code. */
  private boolean prepare(Specialisation.Bound bound, double original, double entries) {
    int threads = gate.cores.threads(gate.dispatch.clock.now());
    double shared = LoopTimes.guessOnThreads(bound.binding(), original, threads);
    double host = gate.times.best(bound.binding().work(), original, shared).nanos();
    new CompilePolicy(gate, region, bound.code(), bound.binding())
        .consider(original, host, entries, enclosing);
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
