package dev.updraft.ir;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A case that only the original loop can handle, such as an exception. If the guard holds in any
 * iteration, the whole launch is undone.
 */
public record Fault(Expr guard, Refusal why) implements Statement {
  @Override
  public Fault guardedBy(Expr other) {
    return new Fault(other, why);
  }

  @Override
  public Fault map(UnaryOperator<Expr> mapping) {
    return guardedBy(mapping.apply(guard));
  }

  @Override
  public List<Expr> inputs() {
    return List.of(guard);
  }
}
