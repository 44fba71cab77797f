package dev.updraft.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A method that only computes a number from numbers. It is lifted once and compiled as a function,
 * however often the nest calls it. Functions compare by identity.
 */
public final class PureFunction {
  private final String name;
  private final List<Expr> parameters;
  private final int explicit;
  private final Expr result;
  private final List<Expr> operations = new ArrayList<>();

  /** {@code result} may use no variables but {@code variables}. */
  public PureFunction(String name, List<Expr> variables, Expr result) {
    this.name = name;
    this.explicit = variables.size();
    this.result = result;
    List<Expr> inputs = new ArrayList<>(variables);
    Set<Expr> seen = new HashSet<>(variables);
    Deque<Expr> open = new ArrayDeque<>(List.of(result));
    while (!open.isEmpty()) {
      Expr part = open.remove();
      if (part.isConstant() || !seen.add(part)) {
        continue;
      }
      if (part.isKnownAtEntry()) {
        inputs.add(part);
      } else {
        operations.add(part);
        open.addAll(part.operands());
      }
    }
    parameters = List.copyOf(inputs);
  }

  public String name() {
    return name;
  }

  /** Its variables, and then the values known at entry that it uses, such as fields. */
  public List<Expr> parameters() {
    return parameters;
  }

  public Expr result() {
    return result;
  }

  /** The operators, choices and calls that lie between its parameters and its result. */
  public List<Expr> operations() {
    return List.copyOf(operations);
  }

  /** A call with one argument for each of its variables. */
  public Expr call(List<Expr> arguments) {
    List<Expr> operands = new ArrayList<>(arguments);
    operands.addAll(parameters.subList(explicit, parameters.size()));
    return result.pool().make(new NodeKind.Call(this), result.kind(), operands);
  }

  /** Its result for a value of each parameter. */
  long apply(long[] values) {
    ExprInterpreter interpreter = ExprInterpreter.ofDefinitions();
    for (int i = 0; i < values.length; i++) {
      interpreter.define(parameters.get(i), values[i]);
    }
    return interpreter.applyAsLong(result);
  }
}
