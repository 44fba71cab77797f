package dev.updraft.ir;

import java.util.List;
import java.util.function.UnaryOperator;

/** Waits for all threads of a group, which must all get here. Only a schedule makes one. */
public record Barrier(Expr guard) implements Statement {
  @Override
  public Barrier guardedBy(Expr other) {
    return new Barrier(other);
  }

  @Override
  public Barrier map(UnaryOperator<Expr> mapping) {
    return guardedBy(mapping.apply(guard));
  }

  @Override
  public List<Expr> inputs() {
    return List.of(guard);
  }
}
