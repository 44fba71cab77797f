package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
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

  /** A next value that is {@code taken ? value : current}. */
  private record Update(Expr taken, Expr value) {}

  private final BitSet currents = new BitSet();
  private final Expr counter;
  private final Map<Expr, Update> updates = new HashMap<>();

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
        together
            .computeIfAbsent(recogniser.update(value).taken(), key -> new ArrayList<>())
            .add(value);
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

  private Update update(Loop.Carried value) {
    updates.clear();
    Update update = update(value.next(), value.current());
    if (update.value().usesAny(currents)) {
      throw carried(value.current());
    }
    return update;
  }

  private Update update(Expr next, Expr current) {
    Exprs pool = next.pool();
    if (!next.isChoice() || !next.uses(current) || next.kind() == Kind.BOOL) {
      return new Update(pool.truth(!next.equals(current)), next);
    }
    Update result = updates.get(next);
    if (result == null) {
      Expr condition = next.operand(0);
      Update high = update(next.operand(1), current);
      Update low = update(next.operand(2), current);
      Expr value =
          high.taken().isFalse()
              ? low.value()
              : low.taken().isFalse() ? high.value() : condition.choose(high.value(), low.value());
      result = new Update(condition.choose(high.taken(), low.taken()), value);
      updates.put(next, result);
    }
    return result;
  }

  private Reduction pick(Expr taken, List<Loop.Carried> group) {
    if (!taken.usesAny(currents)) {
      return Reduction.Pick.of(null, group, taken, counter);
    }
    for (Loop.Carried best : group) {
      for (int kind = 0; kind < 4 && best.current().kind() != Kind.BOOL; kind++) {
        Reduction.Order order = new Reduction.Order(kind < 2, kind % 2 == 0);
        Expr beats = order.beats(update(best).value(), best.current());
        if (taken.implies(beats) && !taken.given(beats).usesAny(currents)) {
          List<Loop.Carried> sorted = new ArrayList<>(group);
          Collections.swap(sorted, 0, sorted.indexOf(best));
          return Reduction.Pick.of(order, sorted, taken, counter);
        }
      }
    }
    throw carried(group.get(0).current());
  }
}
