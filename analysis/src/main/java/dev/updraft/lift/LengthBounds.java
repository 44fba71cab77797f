package dev.updraft.lift;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Guesses the greatest length of an array that differs from one iteration to the next:
 *
 * <pre>
 * for (int i = 0; i &lt; n; i++) { double[] row = new double[i + 1]; ... }   // at most n
 * </pre>
 *
 * <p>A fault checks each length against its guess, so a wrong guess only affects speed. Values that
 * vary are taken not to be negative.
 */
final class LengthBounds {
  /** A variable that starts below this is taken to grow. */
  private static final int LEAST_SHRINKING = 3;

  private final NestBuilder builder;

  /** For each length that is loaded from a table, the greatest in that table. */
  private final Map<Expr, Expr> longest = new HashMap<>();

  private final Map<Expr, Expr> firstValues = new HashMap<>();

  /** The guards under which the loops around the current instruction were entered. */
  private final Deque<Expr> enclosing = new ArrayDeque<>();

  LengthBounds(NestBuilder builder) {
    this.builder = builder;
  }

  void noteLongest(Expr length, Expr most) {
    longest.put(length, most);
  }

  /** Notes a variable that a loop carries. */
  void noteFirst(Expr variable, Expr first) {
    firstValues.put(variable, first);
  }

  void enterLoop(Expr guard) {
    enclosing.push(guard);
  }

  void leaveLoop() {
    enclosing.pop();
  }

  /** A guess that is known at entry, for a length at the current instruction; or null. */
  @Nullable Expr atMost(Expr length) {
    return atMost(length, new HashMap<>());
  }

  private @Nullable Expr atMost(Expr value, Map<Expr, Optional<Expr>> known) {
    if (value.isKnownAtEntry()) {
      return value;
    }
    // A value whose bound is being worked out has none meanwhile, which ends cycles of comparisons.
    Optional<Expr> most = known.putIfAbsent(value, Optional.empty());
    if (most == null) {
      most =
          Optional.ofNullable(
              value.isVariable() ? ofVariable(value, known) : ofOperation(value, known));
      known.put(value, most);
    }
    return most.orElse(null);
  }

  private @Nullable Expr ofVariable(Expr variable, Map<Expr, Optional<Expr>> known) {
    Expr most = longest.get(variable);
    most = most != null ? most : limitIn(builder.guard, variable, known);
    for (Expr guard : enclosing) {
      most = most != null ? most : limitIn(guard, variable, known);
    }
    Expr first = most == null ? firstValues.get(variable) : null;
    Expr start = first == null ? null : atMost(first, known);
    boolean shrinks =
        start != null && !builder.holds(start.below(start.like(LEAST_SHRINKING)), false);
    return shrinks ? start : most;
  }

  /** The limit with which a guard compares a variable, if it holds only up to that. */
  private @Nullable Expr limitIn(Expr guard, Expr variable, Map<Expr, Optional<Expr>> known) {
    // A test that a guard implies lies on each path to truth, so one path has them all.
    for (Expr rest = guard; !rest.isConstant(); ) {
      Expr test = rest.isChoice() ? rest.operand(0) : rest;
      boolean holds = !rest.isChoice() || !rest.operand(1).isFalse();
      if (test.op() == Op.LT
          && test.operand(holds ? 0 : 1).equals(variable)
          && guard.implies(holds ? test : test.not())) {
        Expr limit = atMost(test.operand(holds ? 1 : 0), known);
        if (limit != null) {
          return holds ? limit.plus(-1) : limit;
        }
      }
      rest = rest.isChoice() ? rest.operand(holds ? 1 : 2) : rest.like(1);
    }
    return null;
  }

  private @Nullable Expr ofOperation(Expr value, Map<Expr, Optional<Expr>> known) {
    Op op = operator(value);
    if (op == null || value.kind() != Kind.INT || value.operands().size() < 2) {
      return op == Op.NEG ? value.like(0) : op == Op.ABS ? atMost(value.operand(0), known) : null;
    }
    Expr left = left(value);
    Expr right = right(value);
    if (op == Op.SUB && operator(left) == Op.MIN) {
      // The length of a tile is known, though its ends are not.
      return combine(
          Op.MIN,
          atMost(Polynomial.difference(left(left), right), known),
          atMost(Polynomial.difference(right(left), right), known));
    }
    return switch (op) {
      case SUB, DIV ->
          right.isKnownAtEntry() ? combine(op, atMost(left, known), right) : atMost(left, known);
      // The length of a string is that of its bytes, or half of that.
      case SHR, USHR -> atMost(left, known);
      case REM, FLOOR_MOD -> atMost(right, known);
      case AND ->
          isNegative(left) || isNegative(right)
              ? atMost(isNegative(left) ? right : left, known)
              : combine(Op.MIN, atMost(left, known), atMost(right, known));
      case MUL ->
          isNegative(left) || isNegative(right)
              ? value.like(0)
              : combine(op, atMost(left, known), atMost(right, known));
      case ADD, MIN, MAX -> combine(op, atMost(left, known), atMost(right, known));
      default -> null;
    };
  }

  private @Nullable Expr combine(Op op, @Nullable Expr left, @Nullable Expr right) {
    if (left == null || right == null) {
      return op != Op.MIN ? null : left == null ? right : left;
    }
    return builder.pool.apply(op, left, right);
  }

  /** A choice counts as the greater of its arms, unless it picks the smaller one. */
  private static @Nullable Op operator(Expr value) {
    if (!value.isChoice()) {
      return value.op();
    }
    Expr smaller = left(value).below(right(value));
    Expr notGreater = right(value).below(left(value)).not();
    return value.operand(0).equals(smaller) || value.operand(0).equals(notGreater)
        ? Op.MIN
        : Op.MAX;
  }

  private static Expr left(Expr value) {
    return value.operand(value.operands().size() - 2);
  }

  private static Expr right(Expr value) {
    return value.operand(value.operands().size() - 1);
  }

  private static boolean isNegative(Expr value) {
    return value.isConstant() && value.bits() < 0;
  }
}
