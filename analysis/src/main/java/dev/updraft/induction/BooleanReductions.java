package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Turns {@code all = all && x} and {@code any = any || x} into {@code &} and {@code |}. */
final class BooleanReductions {
  private BooleanReductions() {}

  /** Returns the value unchanged if it is not such a flag. */
  static Loop.Carried simplify(Loop.Carried value, Loop loop) {
    Expr current = value.current();
    if (current.kind() != Kind.INT || !isZeroOrOne(value.next()) || !value.next().uses(current)) {
      return value;
    }
    Expr isClear = current.equalTo(current.like(0));
    Expr ifClear = value.next().replace(isClear, isClear.like(1));
    Expr ifSet = value.next().replace(isClear, isClear.like(0));
    if (ifClear.uses(current) || ifSet.uses(current) || !(ifClear.is(0) || ifSet.is(1))) {
      return value;
    }
    Expr next =
        ifClear.is(0)
            ? current.pool().apply(Op.AND, current, ifSet)
            : current.pool().apply(Op.OR, current, ifClear);
    Expr first = value.first();
    Expr normal = first.equalTo(first.like(0)).choose(first.like(0), first.like(1));
    return new Loop.Carried(current, loop.entered().choose(normal, first), next, value.result());
  }

  private static boolean isZeroOrOne(Expr value) {
    Deque<Expr> open = new ArrayDeque<>(List.of(value));
    Set<Expr> seen = new HashSet<>();
    while (!open.isEmpty()) {
      Expr next = open.remove();
      if (next.isChoice() && seen.add(next)) {
        open.addAll(next.operands().subList(1, 3));
      } else if (!next.isChoice() && !next.is(0) && !next.is(1)) {
        return false;
      }
    }
    return true;
  }
}
