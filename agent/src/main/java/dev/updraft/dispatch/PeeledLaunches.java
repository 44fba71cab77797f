package dev.updraft.dispatch;

import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.Assumptions;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.live.ValueTrace;
import org.jspecify.annotations.Nullable;

/**
 * What the launches of a peeled iteration pass on to later ones. They differ in their arrays from
 * one iteration to the next, and often in a position from one entry to the next, so none repeats
 * another as a whole. Threads race on all of this, which at worst costs some time.
 */
final class PeeledLaunches {
  /** A trace is made anew after so many launches in a row that it has served badly. */
  private static final int MOST_OUTGROWN = 64;

  private static final int MOST_TRACES = 8;

  final TrafficEstimate traffic = new TrafficEstimate();
  private final Assumptions assumptions;
  private volatile @Nullable ValueTrace trace;
  private volatile DeviceProgram.@Nullable Calls latest;
  private int traces;
  private int outgrown;

  PeeledLaunches(Assumptions assumptions) {
    this.assumptions = assumptions;
  }

  /** As {@link ValueTrace#run}, and null if there is no trace. */
  @Nullable EntryValues traced(EntryValues entry, @Nullable EntryValues before) {
    ValueTrace known = trace;
    return known == null ? null : known.run(entry, before);
  }

  /** The calls of a launch, which are often those of the last. */
  DeviceProgram.Calls calls(DeviceProgram program, ProvedEntry launch) {
    DeviceProgram.Calls calls = latest;
    if (calls == null || !calls.areOf(program) || !calls.serve(launch)) {
      calls = program.calls(launch);
      latest = calls;
    }
    updateTrace(launch);
    return calls;
  }

  private void updateTrace(ProvedEntry launch) {
    EntryValues values = launch.values();
    ValueTrace known = trace;
    if (known == null && !values.isTraced() && traces < MOST_TRACES) {
      traces++;
      trace = ValueTrace.of(values, assumptions, launch.plan().nest());
    } else if (known != null && traces < MOST_TRACES) {
      outgrown = known.isOutgrownBy(values) ? outgrown + 1 : 0;
      if (outgrown >= MOST_OUTGROWN) {
        outgrown = 0;
        trace = null;
      }
    }
  }
}
