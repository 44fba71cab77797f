package dev.updraft.codegen;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The calls of functions that a block makes whichever of its guards hold. Each is worth computing
 * once, ahead of the branch or the loop that needs it first. A compiler inlines every copy of a
 * function such as {@code pow}, and is then slow to build the kernel and cannot merge the copies.
 */
final class CommonCalls {
  private final List<Expr> calls = new ArrayList<>();

  /** {@code given} holds throughout the block. */
  CommonCalls(List<Statement> block, Expr given) {
    guardsOfCalls(block)
        .forEach(
            (call, guard) -> {
              if (given.implies(guard)) {
                calls.add(call);
              }
            });
  }

  static boolean isCall(Expr expr) {
    Op op = expr.op();
    return !expr.isKnownAtEntry() && (op == null ? expr.function() != null : op.isElementary());
  }

  /** Those that some statements of the block use, and that can be computed before them. */
  List<Expr> before(List<Statement> part) {
    if (calls.isEmpty()) {
      return List.of();
    }
    BitSet defined = new BitSet();
    Statements.definedVariables(part).forEach(variable -> variable.addVariablesTo(defined));
    return Statements.parts(Statements.inputs(part)).stream()
        .filter(call -> isCall(call) && !call.usesAny(defined) && calls.contains(call))
        .toList();
  }

  /** For each call, the condition under which some statement makes it. */
  private static Map<Expr, Expr> guardsOfCalls(List<Statement> block) {
    Map<Expr, Expr> guards = new LinkedHashMap<>();
    for (Statement statement : block) {
      List<Expr> made = new ArrayList<>(Statements.parts(statement.inputs()));
      if (statement instanceof Loop loop) {
        made.addAll(new CommonCalls(loop.body(), loop.guard().like(1)).calls);
      }
      made.stream()
          .filter(CommonCalls::isCall)
          .forEach(call -> guards.merge(call, statement.guard(), Expr::or));
    }
    return guards;
  }
}
