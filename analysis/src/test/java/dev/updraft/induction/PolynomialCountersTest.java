package dev.updraft.induction;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.BitSet;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The closed forms, against adding the steps one by one. */
class PolynomialCountersTest {
  private static final long[] VALUES = {0, 1, -1, 7, -40, 46_341, 2_000_000_000};

  private final Exprs pool = new Exprs();
  private final Expr counter = pool.variable(Kind.INT);
  private final Expr size = pool.parameter("size");

  @Test
  void aQuadraticStepIsSummedExactlyEvenWhereItWrapsAround() {
    assertSums(counter.times(counter).times(size).plus(counter.times(size.like(3))).plus(size));
    Expr wide = counter.as(Kind.LONG);
    assertSums(wide.times(wide).times(size.as(Kind.LONG)).times(size.as(Kind.LONG)).plus(wide));
  }

  @Test
  void aTripCountThatGrowsOrShrinksAddsNothingWhileItIsZero() {
    for (int slope : new int[] {1, -1, 2, -3}) {
      Expr trips = pool.apply(Op.MAX, size.plus(counter.times(size.like(slope))), size.like(0));
      assertSums(trips.times(size.like(2)).plus(counter).plus(-1));
    }
  }

  @Test
  void aTripCountThatWrapsAroundIsReported() {
    Expr wraps = sum(pool.apply(Op.MAX, size.plus(counter), size.like(0))).orElseThrow().wraps();

    assertEquals(0, value(wraps, Integer.MAX_VALUE - 5, 5));
    assertEquals(1, value(wraps, Integer.MAX_VALUE - 5, 6));
  }

  @Test
  void otherStepsHaveNoClosedForm() {
    assertTrue(sum(counter.times(counter).times(counter)).isEmpty());
    assertTrue(sum(pool.apply(Op.DIV, counter, size)).isEmpty());
    assertTrue(sum(pool.apply(Op.MAX, size.minus(counter), size.like(0)).times(counter)).isEmpty());
  }

  private void assertSums(Expr step) {
    Expr sum = sum(step).orElseThrow().value();
    for (long parameter : VALUES) {
      long total = 0;
      for (int iteration = 0; iteration < 200; iteration++) {
        long expected = step.kind() == Kind.INT ? (int) total : total;
        assertEquals(expected, value(sum, parameter, iteration), step::toString);
        total += value(step, parameter, iteration);
      }
    }
  }

  private Optional<PolynomialCounters.Sum> sum(Expr step) {
    BitSet varying = new BitSet();
    counter.addVariablesTo(varying);
    return PolynomialCounters.sum(step, counter, varying);
  }

  private long value(Expr expr, long parameter, int iteration) {
    ExprInterpreter values = ExprInterpreter.ofDefinitions();
    values.define(size, parameter);
    values.define(counter, iteration);
    return values.applyAsLong(expr);
  }
}
