package dev.updraft.lift;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.optimise.DeadCode;
import java.util.ArrayList;
import java.util.List;

/**
 * Readings of the clock that only decide whether it is time to report progress or to give up, as in
 *
 * <pre>{@code
 * if (System.currentTimeMillis() - last > 100) { last = ...; showProgress(y); }
 * }</pre>
 *
 * A launch reads the clock once, and is short. The side of such a branch that a later time takes is
 * left to the original loop.
 */
final class ClockReads {
  private final NestBuilder builder;
  private int readings;

  ClockReads(NestBuilder builder) {
    this.builder = builder;
  }

  /** The value of {@code System.nanoTime} or {@code currentTimeMillis}. */
  Expr read(boolean inNanos) {
    builder.requireInlining();
    Expr time = builder.pool.make(new NodeKind.Time(inNanos, readings++), Kind.LONG, List.of());
    builder.world.readInOrder(time, builder.unrolling.isInInnerLoop());
    return time;
  }

  /** Replaces a test of the time by the outcome that it has while there is time left. */
  Expr settle(Expr condition) {
    if (readings == 0 || times(List.of(condition)) == 0) {
      return condition;
    }
    Expr test = condition.isChoice() ? condition.operand(0) : condition;
    boolean isOrder = test.op() == Op.LT || test.op() == Op.LE;
    int growth = isOrder ? growth(test.operand(1)) - growth(test.operand(0)) : 0;
    if (Math.abs(growth) != 1
        || times(List.of(test)) != 1
        || !(condition.equals(test) || condition.equals(test.not()))) {
      throw builder.refuse(Refusal.CALL, "it measures time");
    }
    Expr late = growth > 0 ? test : test.not();
    builder.fault(
        builder.guard.and(late), builder.refuse(Refusal.PROGRESS, "its time has come").refusal());
    return builder.pool.truth(!condition.equals(late));
  }

  /** Refuses a nest in which a time does more than decide a fault. */
  void requireOnlyTested(Loop root, List<Expr> outputs) {
    if (readings == 0) {
      return;
    }
    List<Expr> used = new ArrayList<>(outputs);
    Statements.all(DeadCode.remove(List.of(root), outputs)).stream()
        .filter(statement -> !(statement instanceof Fault))
        .forEach(statement -> used.addAll(statement.inputs()));
    if (times(used) > 0) {
      throw new Refused(Refusal.CALL, "it computes with the time of its iterations");
    }
  }

  private static long times(List<Expr> values) {
    return Statements.parts(values).stream()
        .filter(part -> part.nodeKind() instanceof NodeKind.Time)
        .count();
  }

  /** 1 if a value grows with the time, -1 if it falls, and 0 if it does neither for sure. */
  private static int growth(Expr value) {
    Op op = value.op();
    if (op == null || times(List.of(value)) == 0) {
      return value.nodeKind() instanceof NodeKind.Time ? 1 : 0;
    }
    return switch (op) {
      case ADD -> growth(value.operand(0)) + growth(value.operand(1));
      case SUB -> growth(value.operand(0)) - growth(value.operand(1));
      case TO_INT, TO_LONG, TO_FLOAT, TO_DOUBLE -> growth(value.operand(0));
      case MUL, DIV ->
          value.operand(1).isConstant() && value.operand(1).bits() > 0
              ? growth(value.operand(0))
              : 0;
      default -> 0;
    };
  }
}
