package dev.updraft.dispatch;

import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.HostData;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.execution.live.RecordedValues;
import dev.updraft.ir.Expr;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.LiveValues;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that was derived from the values of one entry on its way to the device. */
final class RecordedLaunch {
  final Specialisation specialisation;

  /** Those that were read before the kernels ran. */
  private final RecordedValues values;

  /** Only its proof and its data are used again. */
  private final ProvedEntry launch;

  final CompiledVariant code;
  final List<ArrayUse> uses;
  final DeviceProgram.Calls calls;

  final TrafficEstimate traffic = new TrafficEstimate();

  RecordedLaunch(
      Specialisation specialisation,
      ProvedEntry launch,
      CompiledVariant code,
      List<ArrayUse> uses,
      DeviceProgram.Calls calls) {
    this.specialisation = specialisation;
    List<Expr> roots = new ArrayList<>();
    for (HostData data : launch.data()) {
      // Off-heap data is known by its view, whichever buffer or segment shows it.
      if (data.offHeap() == null) {
        roots.add(data.memory().root());
      }
    }
    this.values = launch.values().recorded(roots);
    this.launch = launch;
    this.code = code;
    this.uses = uses;
    this.calls = calls;
  }

  /** The same launch for a later entry, or null if that is not a repeat of this one. */
  @Nullable ProvedEntry repeatedBy(LiveValues locals, Scope scope) {
    EntryValues again = values.repeatedBy(locals, scope);
    return again != null && specialisation.hasSameOffHeap(launch.data(), again)
        ? launch.with(again, scope)
        : null;
  }
}
