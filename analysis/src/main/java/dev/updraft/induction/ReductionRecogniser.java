package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Recognises what a loop does to the values that it carries, or refuses the loop. */
final class ReductionRecogniser {
  private static final List<Op> OPERATORS =
      List.of(Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.MIN, Op.MAX);

  private final BitSet currents = new BitSet();
  private final Expr counter;

  private ReductionRecogniser(List<Loop.Carried> values, Expr counter) {
    values.forEach(value -> value.current().addVariablesTo(currents));
    this.counter = counter;
  }

  static List<Reduction> of(List<Loop.Carried> values, Loop loop) {
    ReductionRecogniser recogniser = new ReductionRecogniser(values, loop.counter());
    List<Reduction> found = new ArrayList<>();
    Map<Expr, List<Loop.Carried>> together = new LinkedHashMap<>();
    for (Loop.Carried value : values) {
      Op top = value.next().op();
      boolean narrows = top == Op.TO_BYTE || top == Op.TO_CHAR || top == Op.TO_SHORT;
      Expr chain = narrows ? value.next().operand(0) : value.next();
      Optional<Op> op =
          OPERATORS.stream()
              .filter(one -> !narrows || (one != Op.MIN && one != Op.MAX))
              .filter(one -> value.current().kind() != Kind.BOOL)
              .filter(one -> one.accepts(value.current().kind()))
              .filter(one -> recogniser.isChain(chain, value.current(), one, new HashSet<>()))
              .findFirst();
      if (op.isPresent()) {
        found.add(Reduction.Operator.of(op.get(), value, chain, loop.entered()));
      } else {
        together.computeIfAbsent(Update.of(value).taken(), key -> new ArrayList<>()).add(value);
      }
    }
    together.forEach((taken, group) -> found.add(recogniser.pick(taken, group)));
    return found;
  }

  static Refused carried(Expr current) {
    return new Refused(
        Refusal.CARRIED_VALUE, "each iteration needs the " + current + " of the one before");
  }

  /** Whether the current value is used once on every path, and only through this operator. */
  private boolean isChain(Expr next, Expr current, Op op, Set<Expr> proved) {
    if (next.equals(current) || !proved.add(next)) {
      return true;
    }
    if (next.isChoice()) {
      return !next.operand(0).usesAny(currents)
          && isChain(next.operand(1), current, op, proved)
          && isChain(next.operand(2), current, op, proved);
    }
    if (next.op() != op && !(op == Op.ADD && next.op() == Op.SUB)) {
      return false;
    }
    int side = next.op() == op && next.operand(1).usesAny(currents) ? 1 : 0;
    return !next.operand(1 - side).usesAny(currents)
        && isChain(next.operand(side), current, op, proved);
  }

  private Reduction pick(Expr taken, List<Loop.Carried> group) {
    if (!taken.usesAny(currents)) {
      for (Loop.Carried value : group) {
        if (Update.of(value).value().usesAny(currents)) {
          throw carried(value.current());
        }
      }
      return Reduction.Pick.of(null, group, taken, counter);
    }
    for (Loop.Carried best : group) {
      List<Loop.Carried> sorted = new ArrayList<>(group);
      Collections.swap(sorted, 0, sorted.indexOf(best));
      for (Reduction.Order order : Reduction.Order.ALL) {
        if (best.current().kind() != Kind.BOOL && PickSequence.holds(order, sorted, currents)) {
          return Reduction.Pick.of(order, sorted, taken, counter);
        }
      }
    }
    throw carried(group.get(0).current());
  }
}
