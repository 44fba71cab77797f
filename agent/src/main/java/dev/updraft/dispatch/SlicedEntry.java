package dev.updraft.dispatch;

import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.weaving.gate.Gate;
import java.util.Objects;

/**
 * Runs the rest of an entry in parts. Each slice leaves the locals with which the original loop
 * could go on. The methods return what the gate is to return, or throw {@link Refused}.
 */
final class SlicedEntry {
  private final EntryLaunches launches;
  private final LoopGate gate;
  private final Dispatcher dispatch;
  private final Specialisation specialisation;
  private final Plan plan;

  SlicedEntry(EntryLaunches launches, Specialisation specialisation, Plan plan) {
    this.launches = launches;
    this.gate = launches.gate;
    this.dispatch = gate.dispatch;
    this.specialisation = specialisation;
    this.plan = plan;
  }

  /**
   * Runs the {@code gap} iterations before the next one that reports, and leaves that to the
   * original loop.
   */
  int runToReport(CountedReports reports, int gap, long start) {
    int all = launches.trips(plan);
    if (specialisation.polls
        || verifiesAll()
        || plan.reductions().isInexact()
        || (gap < CountedReports.SHORTEST_GAP && reports.areTooClose(all, launches.values))) {
      throw new Refused(reports.why());
    }
    gate.proved(plan, all);
    if (gap >= CountedReports.SHORTEST_GAP && !launches.lacksRealValues()) {
      BackendRunner slice =
          launches.proveSlice(Objects.requireNonNull(specialisation.slicing), gap);
      launches.executeSlice(slice, start, (double) gap / all);
      launches.announce(specialisation, plan, slice.launch.binding().variant(), all);
    }
    throw new Refused(Refusal.PROGRESS, reports.why().detail());
  }

  /**
   * Runs a slice at a time, for as long as the same verdict fits. Each slice reads the loop's
   * volatile fields again.
   *
   * @param work of the rest of the entry
   * @param mostTrips how many iterations the heap has room for
   */
  int runAll(double work, int mostTrips, long start) {
    int all = launches.trips(plan);
    Slicing slicing = slicing(work / all);
    int most = mostTrips;
    long begun = start;
    boolean isOnThreads = false;
    for (int left = all; left > 0; left = stillFits() ? launches.trips(plan) : 0) {
      int trips =
          Math.min(
              most,
              specialisation.polls ? slicing.trips(work / all, dispatch.workers.count()) : left);
      try {
        if (trips >= left && !isOnThreads) {
          return launches.execute(launches.prove(specialisation, plan), begun, (double) left / all);
        }
        // A slice cannot end the loop, and the plan that can has code of its own, which the JIT
        // would have to compile too. So on threads the last iteration is left to the original loop.
        trips = Math.min(trips, left - 1);
        if (trips == 0) {
          break;
        }
        BackendRunner slice = launches.proveSlice(slicing, trips);
        runTimed(slicing, slice, begun, (double) trips / all);
        isOnThreads = slice.usedThreads && launches.timer != null && !plan.reductions().isInexact();
      } catch (BackendRunner.NoHeap full) {
        most = full.fewer(Math.min(trips, left), dispatch.workers.count());
      }
      launches.readAgain();
      begun = dispatch.clock.now();
    }
    return Gate.DECLINED;
  }

  /**
   * Takes the next indices from a counter that several workers share, and runs them at once. The
   * last index is left to the original loop, so each worker still finds for itself that none is
   * left, and only after its own stores.
   *
   * @param work of all the indices that are left
   */
  int runClaimed(double work, long start) {
    int all = launches.trips(plan);
    // The counter of a lone worker also tells other threads how far it has got.
    if (!gate.callers.areSeveral()) {
      throw new Refused(Refusal.SHARED_COUNTER, "no second thread takes indices from its counter");
    }
    Slicing slicing = slicing(work / all);
    EntryTimer timer = launches.timer;
    if (timer != null) {
      timer.expectIterations((double) all / dispatch.busyThreads.count(start));
    }
    double nanos = timer == null ? Double.NaN : timer.remainingNanos();
    int trips = specialisation.claimedTrips(work, nanos, all, dispatch.workers.count());
    BackendRunner slice = launches.proveSlice(slicing, trips);
    slice.claimsFirst(gate.turns);
    try {
      runTimed(slicing, slice, start, (double) trips / all);
    } catch (BackendRunner.NoHeap full) {
      throw full.refused();
    }
    if (trips < all - 1) {
      throw new Refused(Refusal.PROGRESS, "it polls between its slices");
    }
    return Gate.DECLINED;
  }

  private Slicing slicing(double workPerIteration) {
    Slicing slicing = specialisation.slicing;
    if (slicing == null
        || verifiesAll()
        || (slicing.pollsInInnerLoop && workPerIteration > dispatch.clock.sliceWork())) {
      throw Refused.tooLarge("it cannot be cut into slices that are short enough");
    }
    return slicing;
  }

  private void runTimed(Slicing slicing, BackendRunner slice, long start, double share) {
    long before = dispatch.clock.now();
    launches.executeSlice(slice, start, share);
    // The grouping of a reordered sum must not depend on timing.
    if (!plan.reductions().isInexact()) {
      slicing.took(launches.slicedUntil() - before);
    }
  }

  private boolean stillFits() {
    return gate.specialisations.find(launches.values, launches.rule) == specialisation;
  }

  /** A slice cannot be verified, because the original loop would not stop where it ends. */
  private boolean verifiesAll() {
    return dispatch.config.verify() && !dispatch.tuning.verifiesSamples();
  }
}
