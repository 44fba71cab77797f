package dev.updraft.dispatch;

import dev.updraft.config.Rule;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;

/**
 * Decides which entries of a loop wait for their analysis. Those are the long ones that cannot hand
 * over later, and those whose sum may be reordered, since that must not depend on any timing.
 */
final class WaitPolicy {
  /** A floating-point sum of fewer operations keeps its order. */
  static final double LEAST_REORDERED_WORK = 20 * Dispatcher.LEAST_WORK;

  /**
   * An entry that cannot hand over later waits for its analysis if it probably has more operations.
   */
  private static final double WORK_WORTH_WAITING = 4e9;

  /** The same for a stream's loop whose function has loops, of which nothing is known. */
  private static final double NEST_WORTH_WAITING = 3e7;

  /** From this span on, a sum may be reordered. */
  final long reorderedSpan;

  private final LoopGate gate;
  private final LoopOutline loop;

  WaitPolicy(LoopGate gate) {
    this.gate = gate;
    this.loop = gate.loop;

    boolean reassociates = false;
    for (Rule rule : gate.dispatch.config.offload()) {
      reassociates |= rule.reassociate();
    }
    double trips = LEAST_REORDERED_WORK / loop.weight().operations();
    this.reorderedSpan =
        reassociates && loop.weight().sumsFloats()
            ? (long) (loop.weight().flat() ? trips : Math.sqrt(trips))
            : Gate.NEVER;
  }

  /** Whether the entry may be one whose sum is reordered. */
  boolean mayReorder(LoopEntry entry) {
    return entry.iterations() == 0 && isLongSum(entry.span());
  }

  boolean isLongSum(long span) {
    return span >= reorderedSpan && span != Gate.UNKNOWN_SPAN;
  }

  /** Whether the entry waits for its analysis. */
  boolean mustDecideNow(LoopEntry entry) {
    if (mayReorder(entry)
        || (gate.earlier.repaysWaiting()
            && entry.iterations() == 0
            && !entry.enclosing().coversInnerLoops())) {
      return true;
    }
    if (entry.canRevisit()
        || loop.isParallel()
        || entry.iterations() > 0
        || !gate.specialisations.isEmpty()
        || !Double.isNaN(gate.hotness.entries.expected(entry.span()))) {
      return false;
    }
    return loop.weight().guess(entry.span())
        >= (loop.weight().flat() || loop.form() == LoopOutline.Form.BYTECODE
            ? WORK_WORTH_WAITING
            : NEST_WORTH_WAITING);
  }
}
