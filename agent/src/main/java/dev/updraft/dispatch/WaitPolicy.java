package dev.updraft.dispatch;

import dev.updraft.config.Config;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.LoopWeight;

/**
 * Decides which entries of a loop wait for their analysis. Those are the long ones that cannot hand
 * over later, and those whose sum may be reordered, since that must not depend on any timing.
 */
final class WaitPolicy {
  /** A floating-point sum of fewer operations keeps its order, unless it has no inner loops. */
  private static final double LEAST_REORDERED_WORK = 20 * Dispatcher.LEAST_WORK;

  /** A sum without inner loops may run beside its data, which pays much sooner. */
  private static final double LEAST_FLAT_SUM = 2 * Dispatcher.LEAST_WORK;

  /**
   * An entry that cannot hand over later waits for its analysis if it probably has more operations.
   */
  private static final double WORK_WORTH_WAITING = 4e9;

  /** The same for a stream's loop whose function has loops, of which nothing is known. */
  private static final double NEST_WORTH_WAITING = 3e7;

  /** The nanoseconds within which most analyses end, once the first has loaded their code. */
  private static final double WARM_ANALYSIS = 100_000_000;

  /** A parallel stream that has taken so many nanoseconds outlasts the driver and the compiler. */
  private static final double LONG_PARALLEL_STREAM = 2_000_000_000;

  /** From this span on, a sum may be reordered. */
  final long reorderedSpan;

  private final LoopGate gate;
  private final LoopOutline loop;

  WaitPolicy(LoopGate gate) {
    this.gate = gate;
    this.loop = gate.loop;

    this.reorderedSpan = reorderedSpan(gate.dispatch.config, loop.weight());
  }

  /** The span from which a loop's sum may be reordered, or {@link Gate#NEVER}. */
  private static long reorderedSpan(Config config, LoopWeight weight) {
    double trips = leastWork(weight) / weight.operations();
    return config.reassociates() && weight.sumsFloats()
        ? (long) (weight.flat() ? trips : Math.sqrt(trips))
        : Gate.NEVER;
  }

  /** Whether an entry with a sum and so many operations is reordered. Its size alone decides. */
  boolean reorders(LoopEntry entry, double work) {
    return mayReorder(entry) && work >= leastWork(loop.weight());
  }

  private static double leastWork(LoopWeight weight) {
    return weight.flat() ? LEAST_FLAT_SUM : LEAST_REORDERED_WORK;
  }

  /** Whether its sum may be reordered. The plan of a loop around it would keep the order. */
  boolean mayReorder(LoopEntry entry) {
    return entry.iterations() == 0
        && isLongSum(entry.span())
        && !entry.enclosing().coversInnerLoops();
  }

  boolean isLongSum(long span) {
    return span >= reorderedSpan && span != Gate.UNKNOWN_SPAN;
  }

  /**
   * Whether the last run has shown that waiting for the loop's kernels pays. That needs little once
   * the region is on the device, since the original loop would bring its data home.
   */
  boolean awaitsKernels(LoopEntry entry) {
    return expectsKernelsSoon()
        && (gate.earlier.repaysWaiting() || gate.regionOf(entry).isOnDevice());
  }

  /**
   * Whether the last run had the loop's kernels, and nothing suggests that the cache lacks them.
   */
  boolean expectsKernelsSoon() {
    return gate.earlier.usedDevice() && !gate.dispatch.kernelWaits.isUsedUp();
  }

  /**
   * Whether a stream that has no verdict waits for one. The JDK would run it without guards, so
   * that all the data on the device had to travel again.
   */
  boolean keepsDataByWaiting(LoopEntry entry, Scope scope) {
    return loop.form() != LoopOutline.Form.BYTECODE
        && gate.regionOf(entry).isOnDevice()
        && CopyTimes.ofAllHeld(scope) > WARM_ANALYSIS;
  }

  /** Whether the entry waits for its analysis. */
  boolean mustDecideNow(LoopEntry entry) {
    if (mayReorder(entry)
        || (awaitsKernels(entry)
            && entry.iterations() == 0
            && !entry.enclosing().coversInnerLoops())) {
      return true;
    }
    if (entry.canRevisit() || entry.iterations() > 0 || !gate.specialisations.isEmpty()) {
      return false;
    }
    double expected = gate.hotness.entries.expected(entry.span());
    if (loop.isParallel()) {
      return expected >= LONG_PARALLEL_STREAM
          && gate.dispatch.clock.isReal()
          && gate.dispatch.mayUseDevice();
    }
    return Double.isNaN(expected)
        && loop.weight().guess(entry.span())
            >= (loop.weight().flat() || loop.form() == LoopOutline.Form.BYTECODE
                ? WORK_WORTH_WAITING
                : NEST_WORTH_WAITING);
  }
}
