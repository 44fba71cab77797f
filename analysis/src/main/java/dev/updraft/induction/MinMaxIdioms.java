package dev.updraft.induction;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds {@code Math.min} and {@code Math.max} where a loop gathers with branches that spell them
 * out, as in
 *
 * <pre>{@code
 * most = most > x ? most : most < x ? x : most != x ? NaN : isMinusZero(most) ? x : most;
 * }</pre>
 *
 * Such code only compares its two operands with each other and with zero. So a few numbers of each
 * sign stand for all, and trying them is a proof.
 */
public final class MinMaxIdioms {
  private static final double[] SAMPLES = {Double.NaN, -2, -1, -0.0, 0.0, 1, 2};

  private final Expr left;
  private final Expr right;
  private final Set<Expr> seen = new HashSet<>();

  private MinMaxIdioms(Expr left, Expr right) {
    this.left = left;
    this.right = right;
  }

  public static Nest replace(Nest nest) {
    return nest.withRoot(
        (Loop)
            Statements.rewrite(
                    List.of(nest.root()),
                    one -> List.of(one instanceof Loop loop ? replace(loop) : one))
                .get(0));
  }

  private static Loop replace(Loop loop) {
    List<Loop.Carried> carried = new ArrayList<>(loop.carried());
    carried.replaceAll(value -> value.current().kind().isFloating() ? replace(value) : value);
    return loop.with(carried, loop.body());
  }

  private static Loop.Carried replace(Loop.Carried value) {
    Substitution operators = new Substitution();
    for (Expr part : Statements.parts(List.of(value.next()))) {
      if (part.isChoice() && part.kind().isFloating() && part.uses(value.current())) {
        asOperator(part, part.operand(0), new HashSet<>())
            .ifPresent(operator -> operators.put(part, operators.apply(operator)));
      }
    }
    return new Loop.Carried(
        value.current(), value.first(), operators.apply(value.next()), value.result());
  }

  /** Tries the operands of each comparison in a condition. */
  private static Optional<Expr> asOperator(Expr choice, Expr condition, Set<Expr> tried) {
    if (!tried.add(condition)) {
      return Optional.empty();
    }
    if (condition.isChoice()) {
      return asOperator(choice, condition.operand(0), tried)
          .or(() -> asOperator(choice, condition.operand(1), tried))
          .or(() -> asOperator(choice, condition.operand(2), tried));
    }
    if (!isComparison(condition) || condition.operand(0).kind() != choice.kind()) {
      return Optional.empty();
    }
    return new MinMaxIdioms(condition.operand(0), condition.operand(1)).asOperator(choice);
  }

  private Optional<Expr> asOperator(Expr choice) {
    if (left.equals(right) || left.isConstant() || right.isConstant() || !onlyCompares(choice)) {
      return Optional.empty();
    }
    return List.of(Op.MIN, Op.MAX).stream()
        .filter(op -> computes(choice, op))
        .findFirst()
        .map(op -> choice.pool().apply(op, left, right));
  }

  private boolean onlyCompares(Expr part) {
    if (part.equals(left) || part.equals(right) || !seen.add(part)) {
      return true;
    }
    if (part.isConstant()) {
      return part.kind() == Kind.BOOL
          || (part.kind() == left.kind() && (isZero(part.bits()) || isNaN(part.bits())));
    }
    if (part.op() == Op.EQ && part.operand(0).op() == Op.TO_BITS && part.operand(1).isConstant()) {
      Expr number = part.operand(0).operand(0);
      return number.kind() == left.kind() && isZero(part.operand(1).bits()) && onlyCompares(number);
    }
    return (part.isChoice() || isComparison(part))
        && part.operands().stream().allMatch(this::onlyCompares);
  }

  private boolean computes(Expr choice, Op op) {
    for (double first : SAMPLES) {
      for (double second : SAMPLES) {
        ExprInterpreter values = ExprInterpreter.ofDefinitions();
        values.define(left, bits(first));
        values.define(right, bits(second));
        long expected = Arithmetic.apply(op, left.kind(), bits(first), bits(second));
        if (Double.compare(number(values.applyAsLong(choice)), number(expected)) != 0) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean isComparison(Expr part) {
    return part.op() == Op.LT || part.op() == Op.LE || part.op() == Op.EQ;
  }

  private boolean isZero(long bits) {
    return number(bits) == 0;
  }

  private boolean isNaN(long bits) {
    return Double.isNaN(number(bits));
  }

  private long bits(double number) {
    return left.kind() == Kind.FLOAT ? Arithmetic.bits((float) number) : Arithmetic.bits(number);
  }

  private double number(long bits) {
    return left.kind() == Kind.FLOAT ? Arithmetic.asFloat(bits) : Arithmetic.asDouble(bits);
  }
}
