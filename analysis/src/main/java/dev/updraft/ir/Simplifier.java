package dev.updraft.ir;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Simplifications of one operator that hold for every value, NaN and overflow included. */
final class Simplifier {
  private Simplifier() {}

  static @Nullable Expr of(Op op, Expr[] operands) {
    Expr first = operands[0];
    Kind kind = first.kind();
    if (Arrays.stream(operands).allMatch(Expr::isConstant) && !Intrinsics.isInexact(op)) {
      long[] bits = Arrays.stream(operands).mapToLong(Expr::bits).toArray();
      return first.pool().constant(op.result(kind), Arithmetic.apply(op, kind, bits));
    }
    if (operands.length == 1) {
      return unary(op, first);
    }
    Expr second = operands[1];
    if (op == Op.EQ || op == Op.LT || op == Op.LE) {
      return comparison(op, first, second);
    }
    if ((op == Op.POW || op == Op.STRICT_POW) && second.is(Arithmetic.bits(2.0))) {
      return first.times(first);
    }
    return kind.isInteger() ? integers(op, first, second) : null;
  }

  private static @Nullable Expr unary(Op op, Expr operand) {
    boolean converts = op == Op.TO_INT || op == Op.TO_LONG;
    boolean narrows = op == Op.TO_BYTE || op == Op.TO_CHAR || op == Op.TO_SHORT;
    if ((converts && op.result(operand.kind()) == operand.kind())
        || (narrows && operand.op() == op)) {
      return operand;
    }
    if (op == Op.TO_INT && operand.op() == Op.TO_LONG && operand.operand(0).kind() == Kind.INT) {
      return operand.operand(0);
    }
    return null;
  }

  private static @Nullable Expr integers(Op op, Expr left, Expr right) {
    if ((op == Op.ADD || op == Op.MUL) && left.isConstant()) {
      return left.pool().apply(op, right, left);
    }
    if (op == Op.SUB && left.equals(right)) {
      return left.like(0);
    }
    if (!right.isConstant()) {
      return null;
    }
    return switch (op) {
      case SUB -> left.plus(-right.bits());
      case ADD -> {
        if (left.op() == Op.ADD && left.operand(1).isConstant()) {
          yield left.operand(0).plus(left.operand(1).bits() + right.bits());
        }
        yield right.is(0) ? left : null;
      }
      case MUL -> right.is(0) ? right : right.is(1) ? left : null;
      case DIV -> right.is(1) ? left : null;
      case REM -> right.is(1) || right.is(-1) ? left.like(0) : null;
      default -> null;
    };
  }

  /** Integers keep only {@code <} and {@code ==}, so that a test and its opposite are one. */
  private static @Nullable Expr comparison(Op op, Expr left, Expr right) {
    Exprs pool = left.pool();
    if (isWidenedInt(left) && isWidenedInt(right)) {
      return pool.apply(op, left.operand(0), right.operand(0));
    }
    if (!left.kind().isInteger()) {
      return null;
    }
    if (left.equals(right)) {
      return pool.truth(op != Op.LT);
    }
    if (op == Op.LE) {
      return right.below(left).not();
    }
    if (right.isConstant() && isFlag(left)) {
      return left.operand(0)
          .choose(pool.apply(op, left.operand(1), right), pool.apply(op, left.operand(2), right));
    }
    if (left.isConstant() && isFlag(right)) {
      return right
          .operand(0)
          .choose(pool.apply(op, left, right.operand(1)), pool.apply(op, left, right.operand(2)));
    }
    return null;
  }

  /** A double holds every int exactly, so a loop with such a limit can be counted. */
  private static boolean isWidenedInt(Expr value) {
    return value.op() == Op.TO_DOUBLE && value.operand(0).kind() == Kind.INT;
  }

  /** Whether it is a choice with a constant arm, as an inlined boolean method produces. */
  private static boolean isFlag(Expr value) {
    return value.isChoice() && (value.operand(1).isConstant() || value.operand(2).isConstant());
  }
}
