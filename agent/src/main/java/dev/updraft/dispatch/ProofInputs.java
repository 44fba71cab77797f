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

  /** By how much each input has changed, if each integer has twice changed alike. Else null. */
  @Nullable ProofInputs step(ProofInputs before, ProofInputs earlier) {
    Map<Expr, Long> steps = new HashMap<>();
    for (Map.Entry<Expr, Long> input : numbers.entrySet()) {
      Expr expr = input.getKey();
      long now = input.getValue();
      long last = before.numbers.getOrDefault(expr, now);
      long step = now - last;
      if (step != last - earlier.numbers.getOrDefault(expr, last)
          || (step != 0 && expr.kind() != Kind.INT && expr.kind() != Kind.LONG)) {
        return null;
      } else if (step != 0) {
        steps.put(expr, step);
      }
    }
    return steps.isEmpty() ? null : new ProofInputs(steps);
  }

  /** The inputs that lie so many of a {@link #step} after these. */
  ProofInputs plus(ProofInputs step, int times) {
    Map<Expr, Long> later = new HashMap<>(numbers);
    step.numbers.forEach(
        (expr, by) -> {
          long value = numbers.getOrDefault(expr, 0L) + by * times;
          later.put(expr, expr.kind() == Kind.INT ? (int) value : value);
        });
    return new ProofInputs(later);
  }

  /** It throws an {@link IllegalStateException} for an expression that needs another input. */
  ExprInterpreter interpreter() {
    ExprInterpreter values = ExprInterpreter.ofDefinitions();
    numbers.forEach(values::define);
    return values;
  }
}
