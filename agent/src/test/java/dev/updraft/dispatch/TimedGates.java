package dev.updraft.dispatch;

import static dev.updraft.execution.threads.Workers.ChunkOrder.ASCENDING;

import dev.updraft.config.Config;
import dev.updraft.log.Log;
import dev.updraft.residency.scope.Residency;
import dev.updraft.schedule.ScheduleThresholds;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.gate.NestState;
import dev.updraft.weaving.gate.RegionRun;
import java.nio.file.Path;
import java.util.Optional;

/** Makes gates and runs their entries, on a clock that the tests set. */
abstract class TimedGates {
  static final long MS = 1_000_000;
  static final long SPAN = 100_000;

  long now = 1;

  /** Returns whether the gate would have made an attempt. */
  boolean runEntry(LoopGate site, long nanos) {
    return runEntry(site, nanos, 0);
  }

  boolean runEntry(LoopGate site, long nanos, double laterEntries) {
    LoopEntry entry = new LoopEntry(new RegionRun("region"), false, NestState.OPEN);
    entry.expectLaterEntries(laterEntries);
    entry.visit(SPAN);
    boolean attempts = site.observe(entry);
    now += nanos;
    site.ended(entry);
    return attempts;
  }

  int entriesUntilAnalysed(LoopGate site, double laterEntries) {
    int entries = 0;
    while (!runEntry(site, MS, laterEntries)) {
      entries++;
    }
    return entries;
  }

  Dispatcher dispatch(Path profile) {
    return dispatch(profile, 16);
  }

  Dispatcher dispatch(Path profile, int cores) {
    return dispatch(Config.DEFAULT, profile, cores);
  }

  Dispatcher dispatch(Config config, Path profile, int cores) {
    return new Dispatcher(
        config,
        Log.none(),
        Classes.withoutAgent(),
        new Residency(config, Log.none()),
        Optional::empty,
        () -> now,
        new Tuning(ScheduleThresholds.DEFAULT, false, ASCENDING, false, cores, false, false),
        new StoredProfile(profile));
  }

  static LoopGate site(Dispatcher dispatch, int checksum) {
    return site(dispatch, checksum, LoopOutline.Form.BYTECODE);
  }

  static LoopGate site(Dispatcher dispatch, int checksum, LoopOutline.Form form) {
    LoopWeight weight = new LoopWeight(5, true, false, 0);
    return new LoopGate(dispatch, new LoopOutline("A#f:1", checksum, weight, form, () -> null));
  }
}
