package dev.updraft.ir;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps truth values as ordered binary decision diagrams over their comparisons. So the paths
 * through {@code if (a) ... else ...} join to plain truth, and equal conditions are identical.
 */
final class Conditions {
  private final Exprs pool;
  private final Map<List<Expr>, Expr> known = new HashMap<>();

  Conditions(Exprs pool) {
    this.pool = pool;
  }

  Expr choose(Expr condition, Expr ifTrue, Expr ifFalse) {
    if (ifTrue.isTrue() && ifFalse.isFalse()) {
      return condition;
    }
    List<Expr> key = List.of(condition, ifTrue, ifFalse);
    Expr result = known.get(key);
    if (result == null) {
      Expr test = earlier(earlier(test(condition), ifTrue), ifFalse);
      result = node(test, branch(key, test, 1), branch(key, test, 2));
      remember(key, result);
    }
    return result;
  }

  Expr restrict(Expr condition, Expr given) {
    if (condition.isConstant() || given.isConstant()) {
      return condition;
    }
    List<Expr> key = List.of(condition, given);
    Expr result = known.get(key);
    if (result == null) {
      Expr test = earlier(test(condition), given);
      Expr high = side(given, test, 1);
      Expr low = side(given, test, 2);
      if (high.isFalse()) {
        result = restrict(side(condition, test, 2), low);
      } else if (low.isFalse()) {
        result = restrict(side(condition, test, 1), high);
      } else if (test(condition).equals(test)) {
        result =
            node(
                test,
                restrict(side(condition, test, 1), high),
                restrict(side(condition, test, 2), low));
      } else {
        result = restrict(condition, high.or(low));
      }
      remember(key, result);
    }
    return result;
  }

  /** Makes no expression, so that passes can ask it of many pairs. */
  static boolean implies(Expr premise, Expr conclusion) {
    return implies(premise, conclusion, new HashSet<>());
  }

  /** A pair that has been met before holds, or the search would have ended there. */
  private static boolean implies(Expr premise, Expr conclusion, Set<List<Expr>> met) {
    if (premise.isFalse() || conclusion.isTrue() || premise.equals(conclusion)) {
      return true;
    }
    if (premise.isConstant() || conclusion.isConstant()) {
      return false;
    }
    Expr test = earlier(test(premise), conclusion);
    return !met.add(List.of(premise, conclusion))
        || (implies(side(premise, test, 1), side(conclusion, test, 1), met)
            && implies(side(premise, test, 2), side(conclusion, test, 2), met));
  }

  int remembered() {
    return known.size();
  }

  /** Forgetting only costs time, and keeps the table in proportion to the pool. */
  private void remember(List<Expr> key, Expr result) {
    if (known.size() > 2 * pool.capacity()) {
      known.clear();
    }
    known.put(key, result);
  }

  private Expr branch(List<Expr> parts, Expr test, int side) {
    return pool.choose(
        side(parts.get(0), test, side),
        side(parts.get(1), test, side),
        side(parts.get(2), test, side));
  }

  private Expr node(Expr test, Expr high, Expr low) {
    if (high.equals(low)) {
      return high;
    }
    return high.isTrue() && low.isFalse()
        ? test
        : pool.intern(new NodeKind.Choice(), Kind.BOOL, List.of(test, high, low));
  }

  private static Expr side(Expr condition, Expr test, int side) {
    if (condition.isConstant() || !test(condition).equals(test)) {
      return condition;
    }
    return condition.isChoice() ? condition.operand(side) : test.pool().truth(side == 1);
  }

  private static Expr test(Expr condition) {
    return condition.isChoice() ? condition.operand(0) : condition;
  }

  private static Expr earlier(Expr test, Expr condition) {
    return condition.isConstant() || test.id() <= test(condition).id() ? test : test(condition);
  }
}
