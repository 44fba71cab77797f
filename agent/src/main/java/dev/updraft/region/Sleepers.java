package dev.updraft.region;

import dev.updraft.backend.Daemons;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * The methods that have offloaded nothing for so many calls that they run their original code, at
 * the cost of one test. A long loop wakes such a method at once, and a timer wakes all of them now
 * and then, so that a sleeping method writes no shared memory.
 */
final class Sleepers {
  private static final long NAP_NANOS = 100_000_000;

  private final List<MethodEntry> asleep = new ArrayList<>();
  private boolean timerRuns;

  synchronized void add(MethodEntry entry) {
    asleep.add(entry);
    if (!timerRuns) {
      Daemons.of("updraft-timer", this::keepWaking).start();
      timerRuns = true;
    }
  }

  private void keepWaking() {
    do {
      LockSupport.parkNanos(NAP_NANOS);
    } while (wakeAll());
  }

  private synchronized boolean wakeAll() {
    timerRuns = !asleep.isEmpty();
    asleep.forEach(MethodEntry::wakeBriefly);
    asleep.clear();
    return timerRuns;
  }
}
