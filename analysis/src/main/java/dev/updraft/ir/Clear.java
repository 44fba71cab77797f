package dev.updraft.ir;

import java.util.List;
import java.util.function.UnaryOperator;

/** Fills a private memory with zeros, where the source makes a new array. */
public record Clear(Expr guard, Memory memory) implements Statement {
  @Override
  public Clear guardedBy(Expr other) {
    return new Clear(other, memory);
  }

  @Override
  public Clear map(UnaryOperator<Expr> mapping) {
    return guardedBy(mapping.apply(guard));
  }

  @Override
  public List<Expr> inputs() {
    return List.of(guard);
  }
}
