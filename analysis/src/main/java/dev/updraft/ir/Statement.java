package dev.updraft.ir;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A statement runs where its guard holds. Elsewhere, the variables that it defines have any value.
 * A guard does not repeat the guards of the loops around it.
 */
public sealed interface Statement permits Access, Fault, Clear, Loop, Barrier {
  Expr guard();

  Statement guardedBy(Expr guard);

  /** The same step with every expression mapped, the defined variables included. */
  Statement map(UnaryOperator<Expr> mapping);

  /** The expressions that it reads, without those of a loop's body. */
  List<Expr> inputs();

  /** The variables that it defines for the statements after it. */
  default List<Expr> results() {
    return List.of();
  }
}
