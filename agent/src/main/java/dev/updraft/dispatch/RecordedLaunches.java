package dev.updraft.dispatch;

import dev.updraft.config.Rule;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.ir.Layout;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.LiveValues;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The latest launches of one loop. A time step enters its loops with the same values again and
 * again. Such an entry only reads those values and compares them, and takes its plan, proof,
 * sections and kernel arguments from the record.
 */
final class RecordedLaunches {
  /** A multigrid cycle enters one loop with about so many sizes and arrays. */
  private static final int KEPT = 16;

  /** After so many records that no entry has repeated, only one launch in so many is recorded. */
  private static final int MOST_IN_VAIN = 64;

  private final LoopGate gate;

  /** The records refer to the program's arrays, which they must not keep alive. */
  private volatile WeakReference<List<RecordedLaunch>> latest = new WeakReference<>(List.of());

  private int sinceRepeat;

  RecordedLaunches(LoopGate gate) {
    this.gate = gate;
  }

  /** The runner of an entry that repeats a recorded one, or else null. */
  @Nullable BackendRunner repeat(LiveValues locals, Rule rule, Scope scope) {
    List<RecordedLaunch> all = latest.get();
    for (int i = 0; all != null && i < all.size(); i++) {
      RecordedLaunch one = all.get(i);
      EntryValues values =
          gate.specialisations.isInForce(one.specialisation, rule)
              ? one.values.repeatedBy(locals, scope)
              : null;
      if (values != null) {
        sinceRepeat = 0;
        one.specialisation.lastUse = System.nanoTime();
        return new BackendRunner(gate.dispatch, one.launch.with(values, scope), one);
      }
    }
    return null;
  }

  /** Whether an entry that has repeated none is to be recorded. */
  boolean wants(ProvedEntry launch) {
    if (++sinceRepeat > MOST_IN_VAIN && sinceRepeat % MOST_IN_VAIN != 0) {
      return false;
    }
    for (HostData data : launch.data()) {
      // Views of off-heap data, the fields of objects and new objects belong to one entry.
      if (!data.isInArrays() || data.memory().layout() instanceof Layout.Results) {
        return false;
      }
    }
    return true;
  }

  void add(RecordedLaunch launch) {
    List<RecordedLaunch> all = new ArrayList<>(List.of(launch));
    List<RecordedLaunch> earlier = latest.get();
    if (earlier != null && sinceRepeat <= MOST_IN_VAIN) {
      all.addAll(earlier.subList(0, Math.min(earlier.size(), KEPT - 1)));
    }
    latest = new WeakReference<>(all);
  }
}
