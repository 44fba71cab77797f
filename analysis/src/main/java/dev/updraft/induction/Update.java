package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import java.util.HashMap;
import java.util.Map;

/** A new value in the form {@code taken ? value : old}, however many branches have led to it. */
record Update(Expr taken, Expr value) {
  static Update of(Loop.Carried value) {
    return of(value.next(), value.current());
  }

  static Update of(Expr fresh, Expr old) {
    return of(fresh, old, new HashMap<>());
  }

  private static Update of(Expr fresh, Expr old, Map<Expr, Update> known) {
    if (fresh.equals(old) || !fresh.isChoice() || !fresh.uses(old) || fresh.kind() == Kind.BOOL) {
      return new Update(fresh.pool().truth(!fresh.equals(old)), fresh);
    }
    Update result = known.get(fresh);
    if (result == null) {
      Expr condition = fresh.operand(0);
      Update high = of(fresh.operand(1), old, known);
      Update low = of(fresh.operand(2), old, known);
      Expr value =
          high.taken.isFalse()
              ? low.value
              : low.taken.isFalse() ? high.value : condition.choose(high.value, low.value);
      result = new Update(condition.choose(high.taken, low.taken), value);
      known.put(fresh, result);
    }
    return result;
  }
}
