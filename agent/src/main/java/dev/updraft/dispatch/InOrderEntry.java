package dev.updraft.dispatch;

import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.log.Log;
import dev.updraft.plan.Plan;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopOutline;

/**
 * Runs a loop that cannot be offloaded from its lifted code, in order and on the program's thread.
 *
 * <p>The guards cannot tell beforehand what a loop's calls will touch. So the original loop would
 * either guard each call, or bring all of its region's data home. The lifted code has no calls, and
 * its proof names the sections that it needs.
 */
final class InOrderEntry {
  /** The guards of a shorter entry take less time than its proof. */
  private static final int FEWEST_TRIPS = 128;

  private final EntryLaunches launches;
  private final Specialisation specialisation;

  InOrderEntry(EntryLaunches launches, Specialisation specialisation) {
    this.launches = launches;
    this.specialisation = specialisation;
  }

  /** Whether a loop's entries may ever gain from a plan that keeps its order. */
  static boolean suits(LoopOutline loop, Plan inOrder, Dispatcher dispatch) {
    return dispatch.mayUseDevice()
        && !dispatch.config.verify()
        && !loop.weight().flat()
        && !loop.isParallel()
        && !inOrder.nest().isSearch()
        && !inOrder.nest().changesSharedCounter();
  }

  /** Returns the index of the exit if the entry has run, and else {@link Gate#DECLINED}. */
  int run() {
    Plan plan = ((Verdict.Planned) specialisation.verdict).plan();
    if (launches.scope.heldBytes() == 0) {
      launches.gate.hotness.needsDeviceData(launches.entry.span());
      return Gate.DECLINED;
    }
    if (launches.trips(plan) < (launches.timer == null ? 1 : FEWEST_TRIPS)
        || launches.entry.hasStandIns()) {
      return Gate.DECLINED;
    }
    Specialisation.Bound bound = specialisation.bind(plan, launches.values);
    ProvedEntry proved =
        new ProvedEntry(
            launches.gate.loop.name(),
            plan,
            bound.binding(),
            launches.values,
            launches.scope,
            specialisation.gather(launches.values));
    // The log tells of the refusal and of the downloads. Nothing is offloaded, so it has no launch.
    return launches.executeInOrder(
        new BackendRunner(
            launches.gate.dispatch, proved, bound.code(), specialisation, Log.none()));
  }
}
