package dev.updraft.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Walks over statements and the loops among them. */
public final class Statements {
  private Statements() {}

  /** Maps every expression, and drops the statements that can no longer run. */
  public static List<Statement> map(List<Statement> body, UnaryOperator<Expr> mapping) {
    return body.stream()
        .map(statement -> statement.map(mapping))
        .filter(statement -> !statement.guard().isFalse())
        .toList();
  }

  /** Every statement at any depth, each loop before its body. */
  public static List<Statement> all(List<? extends Statement> body) {
    List<Statement> all = new ArrayList<>();
    for (Statement statement : body) {
      all.add(statement);
      if (statement instanceof Loop loop) {
        all.addAll(all(loop.body()));
      }
    }
    return all;
  }

  public static <T extends Statement> List<T> all(List<? extends Statement> body, Class<T> type) {
    return all(body).stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** Replaces each statement, at any depth; a loop after its body. */
  public static List<Statement> rewrite(
      List<Statement> body, Function<Statement, List<? extends Statement>> rule) {
    List<Statement> result = new ArrayList<>();
    for (Statement statement : body) {
      result.addAll(
          rule.apply(
              statement instanceof Loop loop
                  ? loop.withBody(rewrite(loop.body(), rule))
                  : statement));
    }
    return result;
  }

  /** The memories that are changed at any depth. */
  public static Set<Memory> written(List<? extends Statement> body) {
    Set<Memory> written = new LinkedHashSet<>();
    for (Statement statement : all(body)) {
      if (statement instanceof Access access && !access.isLoad()) {
        written.add(access.memory());
      } else if (statement instanceof Clear clear) {
        written.add(clear.memory());
      }
    }
    return written;
  }

  /** The variables that are read at any depth. */
  public static BitSet used(List<? extends Statement> body) {
    BitSet used = new BitSet();
    for (Statement statement : all(body)) {
      statement.inputs().forEach(input -> input.addVariablesTo(used));
    }
    return used;
  }

  /** Every distinct expression among the roots and their operands, operands first. */
  public static Set<Expr> parts(Collection<Expr> roots) {
    Set<Expr> parts = new LinkedHashSet<>();
    roots.forEach(root -> collect(root, parts));
    return parts;
  }

  /** As {@link #parts}, and then all that the functions compute which a kernel would call. */
  public static Set<Expr> partsWithCallees(Collection<Expr> roots) {
    Set<Expr> parts = parts(roots);
    Set<PureFunction> seen = new HashSet<>();
    Deque<Expr> open = new ArrayDeque<>(parts);
    while (!open.isEmpty()) {
      Expr part = open.remove();
      PureFunction function = part.function();
      if (function != null && !part.isKnownAtEntry() && seen.add(function)) {
        parts.addAll(function.operations());
        open.addAll(function.operations());
      }
    }
    return parts;
  }

  /** The inputs of every statement at any depth. */
  public static List<Expr> inputs(List<? extends Statement> body) {
    return all(body).stream().flatMap(statement -> statement.inputs().stream()).toList();
  }

  private static void collect(Expr expr, Set<Expr> parts) {
    if (!parts.contains(expr)) {
      expr.operands().forEach(operand -> collect(operand, parts));
      parts.add(expr);
    }
  }

  /** The variables that are defined at any depth. */
  public static List<Expr> definedVariables(List<? extends Statement> body) {
    List<Expr> variables = new ArrayList<>();
    for (Statement statement : all(body)) {
      variables.addAll(statement.results());
      if (statement instanceof Loop loop) {
        variables.add(loop.counter());
        loop.carried().forEach(value -> variables.add(value.current()));
      }
    }
    return variables;
  }

  /** The statements of a body that define some variables or what those use, in their order. */
  public static List<Statement> slice(List<Statement> body, BitSet variables) {
    BitSet used = (BitSet) variables.clone();
    List<Statement> needed = new ArrayList<>();
    for (int i = body.size() - 1; i >= 0; i--) {
      Statement statement = body.get(i);
      if (statement.results().stream().anyMatch(result -> result.usesAny(used))) {
        needed.add(0, statement);
        used.or(used(List.of(statement)));
      }
    }
    return needed;
  }
}
