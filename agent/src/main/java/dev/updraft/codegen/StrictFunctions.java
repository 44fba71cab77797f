package dev.updraft.codegen;

import dev.updraft.codegen.operators.COperators;
import dev.updraft.ir.Definition;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.PureFunction;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.schedule.Kernel;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Replaces {@code StrictMath}'s operators in a kernel by calls of the JDK's own code, which gives
 * the JVM's bits. A launch that takes a path which the code lacks is undone, and runs on threads.
 */
final class StrictFunctions {
  private final Map<Expr, Expr> rewritten = new HashMap<>();
  private final Set<PureFunction> partial = new HashSet<>();
  private boolean isUsed;

  /** Whether an expression is an operator that will be replaced. */
  static boolean replaces(Expr expr) {
    Op op = expr.op();
    return op != null && !expr.isKnownAtEntry() && expr.pool().definitionOf(op).isPresent();
  }

  /** Throws {@link Refused} if the code of a function cannot be lifted. */
  Kernel apply(Kernel kernel) {
    isUsed = Statements.parts(kernel.code()).stream().anyMatch(StrictFunctions::replaces);
    return isUsed ? kernel.mapCode(this::rewrite) : kernel;
  }

  boolean isUsed() {
    return isUsed;
  }

  /** The functions that may give {@link Definition#LEFT_OUT}. */
  Set<PureFunction> partial() {
    return partial;
  }

  /** The result of a partial function in C, with the test that sends the launch to threads. */
  static String checked(String result) {
    return String.format(
        Locale.ROOT,
        "java_unless_left_out(%s, %s, doubts, %d)",
        result,
        COperators.literal(Kind.LONG, Definition.LEFT_OUT),
        RoundedFunctions.MOST_DOUBTS + 1);
  }

  private Expr rewrite(Expr expr) {
    if (expr.isKnownAtEntry() || expr.isVariable()) {
      return expr;
    }
    Expr result = rewritten.get(expr);
    if (result == null) {
      List<Expr> operands = expr.operands().stream().map(this::rewrite).toList();
      result =
          expr.pool().make(replaces(expr) ? call(expr) : expr.nodeKind(), expr.kind(), operands);
      rewritten.put(expr, result);
    }
    return result;
  }

  private NodeKind call(Expr operation) {
    Op op = Objects.requireNonNull(operation.op());
    Definition definition = operation.pool().definitionOf(op).orElseThrow().get();
    if (definition.isPartial()) {
      partial.add(definition.function());
    }
    return new NodeKind.Call(definition.function());
  }
}
