package dev.updraft.ir;

import java.util.List;
import java.util.function.UnaryOperator;

/** Something that only the original loop can do. The whole launch is undone. */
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
