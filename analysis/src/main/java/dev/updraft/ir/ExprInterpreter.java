package dev.updraft.ir;

import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;

/**
 * Computes the values of numeric expressions, encoded as {@link Kind} says, each of them once. It
 * knows constants, operators, choices and calls; a subclass supplies the values of all other nodes.
 */
public abstract class ExprInterpreter implements ToLongFunction<Expr> {
  private final ExprValues known = new ExprValues();

  /** An interpreter for expressions whose every input is given by {@link #define}. */
  public static ExprInterpreter ofDefinitions() {
    return new ExprInterpreter() {
      @Override
      protected long input(Expr expr) {
        throw new IllegalStateException(expr + " has no value");
      }
    };
  }

  /** The value of a node that the interpreter does not know, and that is not defined. */
  protected abstract long input(Expr expr);

  @Override
  public long applyAsLong(Expr expr) {
    if (expr.isConstant()) {
      return expr.bits();
    }
    int slot = known.find(expr);
    if (slot >= 0) {
      return known.at(slot);
    }
    long value = compute(expr);
    known.put(expr, value);
    return value;
  }

  public final boolean holds(Expr condition) {
    return applyAsLong(condition) != 0;
  }

  /** The operand that a choice selects. The other one is not computed. */
  public final Expr chosen(Expr choice) {
    return choice.operand(holds(choice.operand(0)) ? 1 : 2);
  }

  /** Gives a variable or a parameter its value. Results that were computed before are kept. */
  public final void define(Expr input, long bits) {
    known.put(input, bits);
  }

  /** Forgets all definitions and results. */
  public final void clear() {
    known.clear();
  }

  /** The expressions that have been defined or computed. */
  protected final List<Expr> known() {
    return known.keys();
  }

  protected final int knownCount() {
    return known.size();
  }

  /** Takes over the definitions and results of another interpreter. */
  protected final void defineAll(ExprInterpreter other) {
    known.putAll(other.known);
  }

  /** As {@link #defineAll} in a new interpreter, from one that will never be used again. */
  protected final void shareAll(ExprInterpreter other) {
    known.share(other.known);
  }

  /** The result of an operator or of a call, for the bits of its operands. */
  public static long operate(Expr expr, long[] operands) {
    Op op = expr.op();
    return op == null
        ? Objects.requireNonNull(expr.function()).apply(operands)
        : Arithmetic.apply(op, expr.operand(0).kind(), operands);
  }

  private long compute(Expr expr) {
    if (expr.op() == null && expr.function() == null) {
      return expr.isChoice() ? applyAsLong(chosen(expr)) : input(expr);
    }
    long[] operands = new long[expr.operands().size()];
    for (int i = 0; i < operands.length; i++) {
      operands[i] = applyAsLong(expr.operand(i));
    }
    return operate(expr, operands);
  }
}
