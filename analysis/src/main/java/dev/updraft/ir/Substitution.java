package dev.updraft.ir;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Replaces expressions by others, and simplifies the results. */
public final class Substitution implements UnaryOperator<Expr> {
  private final Map<Expr, Expr> given = new HashMap<>();
  private final Map<Expr, Expr> done = new HashMap<>();
  private final BitSet touched = new BitSet();

  /** {@code old} must have variables. Nothing is replaced within {@code fresh}. */
  public Substitution put(Expr old, Expr fresh) {
    given.put(old, fresh);
    old.addVariablesTo(touched);
    done.clear();
    return this;
  }

  /** As {@link #put} for a variable that nothing so far has used, which keeps earlier results. */
  public void define(Expr variable, Expr fresh) {
    given.put(variable, fresh);
    variable.addVariablesTo(touched);
  }

  /** Gives a new name to each variable that some statements define. */
  public Substitution rename(List<? extends Statement> code) {
    Statements.definedVariables(code).forEach(old -> put(old, old.pool().variableLike(old)));
    return this;
  }

  public boolean isEmpty() {
    return given.isEmpty();
  }

  @Override
  public Expr apply(Expr expr) {
    if (!expr.usesAny(touched)) {
      return expr;
    }
    Expr result = given.getOrDefault(expr, done.get(expr));
    if (result == null) {
      List<Expr> operands = new ArrayList<>();
      for (Expr operand : expr.operands()) {
        operands.add(apply(operand));
      }
      result = expr.pool().make(expr.nodeKind(), expr.kind(), operands);
      done.put(expr, result);
    }
    return result;
  }
}
