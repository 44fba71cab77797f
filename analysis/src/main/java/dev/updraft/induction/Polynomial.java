package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * An integer expression multiplied out, so that {@code (i + 1) * n - i * n} is {@code n}. This is
 * exact in Java's wrapping arithmetic. Whatever is not a sum or a product is one unknown.
 */
public final class Polynomial {
  private static final int MOST_TERMS = 64;

  private final Expr zero;

  /** The coefficient of each product, whose factors are in the order of their ids. */
  private final Map<List<Expr>, Long> terms = new LinkedHashMap<>();

  private Polynomial(Expr like) {
    zero = like.like(0);
  }

  /** {@code left - right}, with all that they share cancelled. */
  public static Expr difference(Expr left, Expr right) {
    return of(left.minus(right), new HashMap<>()).toExpr();
  }

  /**
   * A value as a constant plus the rest. Two values whose rests are equal differ by a constant.
   *
   * @param rest the coefficient of each product of unknowns
   */
  public record Split(Map<List<Expr>, Long> rest, long constant) {}

  /** Returns a function that splits values, and remembers the parts that they share. */
  public static Function<Expr, Split> splitter() {
    Map<Expr, Polynomial> known = new HashMap<>();
    return value -> {
      Map<List<Expr>, Long> rest = new HashMap<>(of(value, known).terms);
      Long constant = rest.remove(List.<Expr>of());
      return new Split(rest, constant == null ? 0 : constant);
    };
  }

  /** How much a value grows with each step of a counter. */
  public static Expr stride(Expr value, Expr counter) {
    if (!value.uses(counter)) {
      return value.like(0);
    }
    Expr wide = counter.as(Kind.LONG);
    Substitution next = new Substitution().put(counter, counter.plus(1)).put(wide, wide.plus(1));
    return difference(next.apply(value), value);
  }

  private static Polynomial of(Expr expr, Map<Expr, Polynomial> known) {
    Polynomial result = known.get(expr);
    if (result == null) {
      result = expand(expr, known);
      if (result.terms.size() > MOST_TERMS) {
        result = unknown(expr);
      }
      known.put(expr, result);
    }
    return result;
  }

  private static Polynomial expand(Expr expr, Map<Expr, Polynomial> known) {
    Polynomial result = new Polynomial(expr);
    Op op = expr.op();
    if (expr.isConstant()) {
      result.add(List.of(), expr.bits());
    } else if (op == Op.ADD || op == Op.SUB) {
      result.add(of(expr.operand(0), known), 1);
      result.add(of(expr.operand(1), known), op == Op.ADD ? 1 : -1);
    } else if (op == Op.NEG) {
      result.add(of(expr.operand(0), known), -1);
    } else if (op == Op.SHL && expr.operand(1).isConstant()) {
      result.add(
          of(expr.operand(0), known), expr.pool().apply(op, expr.like(1), expr.operand(1)).bits());
    } else if (op == Op.MUL) {
      result.addProduct(of(expr.operand(0), known), of(expr.operand(1), known));
    } else if (expr.isChoice()) {
      result.addChoice(expr.operand(0), of(expr.operand(1), known), of(expr.operand(2), known));
    } else {
      return unknown(expr);
    }
    return result;
  }

  private static Polynomial unknown(Expr expr) {
    Polynomial result = new Polynomial(expr);
    result.add(List.of(expr), 1);
    return result;
  }

  private void addProduct(Polynomial left, Polynomial right) {
    for (Map.Entry<List<Expr>, Long> a : left.terms.entrySet()) {
      for (Map.Entry<List<Expr>, Long> b : right.terms.entrySet()) {
        List<Expr> factors = new ArrayList<>(a.getKey());
        factors.addAll(b.getKey());
        if (factors.size() > MOST_TERMS) {
          factors = List.of(product(a.getKey()).times(product(b.getKey())));
        }
        add(
            factors.stream().sorted(Comparator.comparingInt(Expr::id)).toList(),
            a.getValue() * b.getValue());
      }
    }
  }

  /** What both sides share comes out: {@code c ? i + n : i} is {@code i + (c ? n : 0)}. */
  private void addChoice(Expr condition, Polynomial ifTrue, Polynomial ifFalse) {
    ifTrue.terms.forEach(
        (factors, coefficient) -> {
          if (coefficient.equals(ifFalse.terms.get(factors))) {
            add(factors, coefficient);
          }
        });
    Expr rest = condition.choose(ifTrue.without(this), ifFalse.without(this));
    if (!rest.is(0)) {
      add(List.of(rest), 1);
    }
  }

  private Expr without(Polynomial other) {
    Polynomial rest = new Polynomial(zero);
    rest.add(this, 1);
    rest.add(other, -1);
    return rest.toExpr();
  }

  private void add(Polynomial other, long factor) {
    other.terms.forEach((factors, coefficient) -> add(factors, coefficient * factor));
  }

  private void add(List<Expr> factors, long coefficient) {
    long wide = terms.getOrDefault(factors, 0L) + coefficient;
    long sum = zero.kind() == Kind.INT ? (int) wide : wide;
    if (sum == 0) {
      terms.remove(factors);
    } else {
      terms.put(factors, sum);
    }
  }

  private Expr product(List<Expr> factors) {
    return factors.stream().reduce(zero.like(1), Expr::times);
  }

  private Expr toExpr() {
    Expr sum = zero;
    for (boolean positive : new boolean[] {true, false}) {
      for (Map.Entry<List<Expr>, Long> term : terms.entrySet()) {
        long coefficient = term.getValue();
        if (!term.getKey().isEmpty() && coefficient > 0 == positive) {
          Expr part = product(term.getKey()).times(zero.like(Math.abs(coefficient)));
          sum = positive ? sum.plus(part) : sum.minus(part);
        }
      }
    }
    return sum.plus(terms.getOrDefault(List.<Expr>of(), 0L));
  }
}
