package dev.updraft.dispatch;

import dev.updraft.execution.live.EntryValues;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * The iterations that take a path which cannot be offloaded, where the counter alone tells which
 * they are. In
 *
 * <pre>{@code
 * if (y % 100 == 0) System.out.println("row " + y);
 * }</pre>
 *
 * those are left to the original loop, and a slice runs the iterations between two of them. The
 * faults stay in the plan, so a slice that reaches too far is only refused.
 */
final class CountedReports {
  /** A slice of fewer iterations is no better than the loops inside them. */
  static final int SHORTEST_GAP = LoopGate.LEAST_COVERING_TRIPS;

  /** The host looks this far ahead for the next one. */
  private static final int LONGEST_GAP = 1 << 20;

  /** A fault for another reason ends the loop, or is the original loop's to report. */
  private static final Set<String> REASONS =
      Set.of(Refusal.CALL, Refusal.FIELD_STORE, Refusal.SYNCHRONIZED, Refusal.ALLOCATION);

  private final Expr counter;
  private final List<Fault> faults = new ArrayList<>();

  // Threads race on these, which only changes where a slice ends.
  private boolean occur;
  private boolean isIrregular;
  private int gap;

  CountedReports(Loop root) {
    counter = root.counter();
    BitSet others = root.varying();
    BitSet own = new BitSet();
    counter.addVariablesTo(own);
    others.andNot(own);
    for (Statement statement : root.body()) {
      if (statement instanceof Fault fault
          && REASONS.contains(fault.why().reason())
          && !fault.guard().usesAny(others)) {
        faults.add(fault);
      }
    }
  }

  boolean arePossible() {
    return !faults.isEmpty();
  }

  /** Whether an entry has met one. Until then it is not worth looking for them. */
  boolean occur() {
    return occur;
  }

  /**
   * Notes why a launch was refused, and says whether another try may fare better. That is so if it
   * has met the first report, or one that came sooner than the last gap suggested.
   */
  boolean learnsFrom(Refusal why) {
    if (isIrregular || faults.stream().noneMatch(fault -> fault.why().equals(why))) {
      return false;
    }
    isIrregular = occur;
    occur = true;
    return true;
  }

  /** Why the original loop has to run, if they follow one another too closely. */
  Refusal why() {
    return faults.get(0).why();
  }

  /** Whether the mean gap among an entry's next iterations is too short for a slice. */
  boolean areTooClose(int trips, EntryValues values) {
    ExprInterpreter iteration = interpreter(values);
    int count = 0;
    for (int index = 0; index < Math.min(trips, SHORTEST_GAP * SHORTEST_GAP); index++) {
      count += reports(iteration, index) ? 1 : 0;
    }
    return count >= SHORTEST_GAP;
  }

  /** How many of an entry's next iterations come before the first that reports. */
  int nextGap(int trips, EntryValues values) {
    ExprInterpreter iteration = interpreter(values);
    int usual = gap;
    if (!isIrregular
        && usual >= SHORTEST_GAP
        && usual < trips
        && !reports(iteration, 0)
        && !reports(iteration, usual - 1)
        && reports(iteration, usual)) {
      return usual;
    }
    int count = 0;
    while (count < Math.min(LONGEST_GAP, trips) && !reports(iteration, count)) {
      count++;
    }
    gap = count >= SHORTEST_GAP && count < trips ? count : usual;
    return count;
  }

  private static ExprInterpreter interpreter(EntryValues values) {
    return new ExprInterpreter() {
      @Override
      public long applyAsLong(Expr expr) {
        return expr.isKnownAtEntry() ? values.applyAsLong(expr) : super.applyAsLong(expr);
      }

      @Override
      protected long input(Expr expr) {
        throw new IllegalStateException(expr + " has no value");
      }
    };
  }

  private boolean reports(ExprInterpreter iteration, int index) {
    iteration.clear();
    iteration.define(counter, index);
    for (Fault fault : faults) {
      if (iteration.holds(fault.guard())) {
        return true;
      }
    }
    return false;
  }
}
