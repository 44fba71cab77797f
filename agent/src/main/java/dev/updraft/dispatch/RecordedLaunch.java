package dev.updraft.dispatch;

import dev.updraft.execution.device.DeviceProgram;
import dev.updraft.execution.live.ProvedEntry;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.scope.Scope;
import dev.updraft.residency.scope.Traffic;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that was derived from the values of one entry on its way to the device. */
final class RecordedLaunch {
  /** The copies of an entry that needed no upload are counted anew for one repeat in so many. */
  private static final int REPEATS_PER_COUNT = 8;

  final Specialisation specialisation;

  /** Its values are those that were read before the kernels ran, and never change. */
  final ProvedEntry launch;

  final CompiledVariant code;
  final List<ArrayUse> uses;
  final DeviceProgram.Calls calls;

  // Threads race on these, which at worst misplaces a few entries.
  private @Nullable Traffic traffic;
  private @Nullable Scope countedIn;
  private int repeats;

  RecordedLaunch(
      Specialisation specialisation,
      ProvedEntry launch,
      CompiledVariant code,
      List<ArrayUse> uses,
      DeviceProgram.Calls calls) {
    this.specialisation = specialisation;
    this.launch = launch.with(launch.values().recorded(), launch.scope());
    this.code = code;
    this.uses = uses;
    this.calls = calls;
  }

  /** An estimate of what a repeat would copy. */
  Traffic traffic(Dispatcher dispatch, Scope scope) {
    Traffic known = traffic;
    if (known == null
        || known.up() > 0
        || scope != countedIn
        || ++repeats % REPEATS_PER_COUNT == 0) {
      known = dispatch.residency.bytesToMove(scope, uses);
      traffic = known;
      countedIn = scope;
    }
    return known;
  }
}
