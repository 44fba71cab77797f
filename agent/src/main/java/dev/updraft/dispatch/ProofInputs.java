package dev.updraft.dispatch;

import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Kind;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The numbers from which all that one proof has asked for was computed, such as locals, fields and
 * the lengths of arrays.
 */
record ProofInputs(Map<Expr, Long> numbers) {
  /** The inputs of some expressions that an interpreter has computed. */
  static ProofInputs of(Collection<Expr> computed, ExprInterpreter values) {
    Map<Expr, Long> numbers = new HashMap<>();
    Set<Expr> seen = new HashSet<>();
    Deque<Expr> open = new ArrayDeque<>(computed);
    while (!open.isEmpty()) {
      Expr expr = open.pop();
      if (expr.isConstant() || !seen.add(expr)) {
        continue;
      }
      if (expr.isChoice()) {
        open.push(expr.operand(0));
        open.push(values.chosen(expr));
      } else if (expr.op() != null || expr.function() != null) {
        open.addAll(expr.operands());
      } else {
        numbers.put(expr, values.applyAsLong(expr));
      }
    }
    return new ProofInputs(numbers);
  }

  /**
   * The inputs that follow these, if each integer has twice changed by the same step. Else null.
   */
  @Nullable ProofInputs next(ProofInputs before, ProofInputs earlier) {
    Map<Expr, Long> next = new HashMap<>();
    for (Map.Entry<Expr, Long> input : numbers.entrySet()) {
      Expr expr = input.getKey();
      long now = input.getValue();
      long last = before.numbers.getOrDefault(expr, now);
      long step = now - last;
      if (step != last - earlier.numbers.getOrDefault(expr, last)
          || (step != 0 && expr.kind() != Kind.INT && expr.kind() != Kind.LONG)) {
        return null;
      }
      next.put(expr, expr.kind() == Kind.INT ? (int) (now + step) : now + step);
    }
    return next.equals(numbers) ? null : new ProofInputs(next);
  }

  /** It throws an {@link IllegalStateException} for an expression that needs another input. */
  ExprInterpreter interpreter() {
    ExprInterpreter values = ExprInterpreter.ofDefinitions();
    numbers.forEach(values::define);
    return values;
  }
}
