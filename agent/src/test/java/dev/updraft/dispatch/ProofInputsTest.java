package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Exprs;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the next proof of a loop will probably be asked for. */
class ProofInputsTest {
  private final Exprs pool = new Exprs();
  private final Expr position = pool.parameter("position");
  private final Expr width = pool.parameter("width");
  private final Expr unread = pool.parameter("unread");
  private final Expr offset = width.below(width.like(0)).choose(unread, position.times(width));

  private ProofInputs at(long value) {
    ExprInterpreter values = ExprInterpreter.ofDefinitions();
    values.define(position, value);
    values.define(width, 10);
    return ProofInputs.of(List.of(offset), values);
  }

  @Test
  void anInputThatHasTwiceMadeTheSameStepMakesItAgain() {
    assertEquals(90, at(7).plus(at(7).step(at(5), at(3)), 1).interpreter().applyAsLong(offset));
    assertEquals(-10, at(2).plus(at(2).step(at(3), at(4)), 3).interpreter().applyAsLong(offset));
  }

  @Test
  void nothingFollowsFromUnequalStepsOrFromNone() {
    assertNull(at(7).step(at(5), at(4)));
    assertNull(at(7).step(at(7), at(7)));
  }

  @Test
  void anInputThatNoProofHasReadIsNotGuessed() {
    assertThrows(IllegalStateException.class, () -> at(1).interpreter().applyAsLong(unread));
  }
}
