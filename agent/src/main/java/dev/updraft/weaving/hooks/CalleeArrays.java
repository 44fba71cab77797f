package dev.updraft.weaving.hooks;

import dev.updraft.support.RecentLists;
import dev.updraft.weaving.gate.LiveValues;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the outcomes of {@link CalleeScan} for one loop, by the classes of its receivers. Threads
 * race on them, which at worst repeats a scan.
 */
final class CalleeArrays {
  private static final int MOST_OUTCOMES = 16;

  private volatile List<Outcome> outcomes = List.of();
  private int failures;

  /** The arrays are null if the scan gave up. */
  private record Outcome(
      Map<ReferencePath, Class<?>> receivers, @Nullable LoopArrays arrays, long generation) {
    boolean fits(LiveValues locals) {
      for (Map.Entry<ReferencePath, Class<?>> receiver : receivers.entrySet()) {
        Object value = receiver.getKey().value(locals);
        if (value == null || value.getClass() != receiver.getValue()) {
          return false;
        }
      }
      return true;
    }
  }

  /** The arrays of a loop and of its callees in one entry, or null if they cannot be named. */
  @Nullable LoopArrays of(WovenMethod method, LoopArrays own, LiveValues locals) {
    List<LoopArrays.Invocation> calls = own.calls();
    if (calls == null) {
      return null;
    }
    long generation = method.environment.classes.generation();
    boolean hasFailed = false;
    for (Outcome outcome : outcomes) {
      if (outcome.generation == generation && outcome.fits(locals)) {
        if (outcome.arrays != null) {
          return outcome.arrays;
        }
        hasFailed = true;
      }
    }
    // A scan also fails at a class that is not initialised yet, so it is repeated ever more rarely.
    if ((hasFailed && Integer.bitCount(++failures) != 1)
        || !CallTarget.mayDiscover(method.environment)) {
      return null;
    }
    long start = System.nanoTime();
    CalleeScan scan = new CalleeScan(method, locals);
    boolean followed = calls.stream().allMatch(call -> scan.follow(method.owner(), call));
    Outcome outcome =
        new Outcome(scan.receivers, followed ? own.with(scan.written) : null, generation);
    if (followed || !hasFailed) {
      remember(outcome);
    }
    method.environment.discovery.chargeSince(start);
    return outcome.arrays;
  }

  private void remember(Outcome outcome) {
    outcomes = RecentLists.prepend(outcome, outcomes, MOST_OUTCOMES);
  }
}
