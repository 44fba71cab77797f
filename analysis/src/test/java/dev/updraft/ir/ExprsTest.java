package dev.updraft.ir;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.induction.Polynomial;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ExprsTest {
  private static final List<Op> OPERATORS =
      List.of(Op.ADD, Op.SUB, Op.MUL, Op.ADD, Op.SUB, Op.DIV, Op.REM, Op.SHL);

  /** An expression, and its value as computed without any simplification. */
  private record Sample(Expr expr, long value) {}

  private final Exprs pool = new Exprs();
  private final Map<Expr, Long> values = new LinkedHashMap<>();

  @Property(seed = "1", tries = 500)
  void simplifyingAndMultiplyingOutKeepEveryValue(@ForAll long seed) {
    Random random = variables(seed);
    Sample left = number(random, 4);
    Sample right = number(random, 4);

    assertEquals(left.value(), Evaluator.value(left.expr(), values));
    assertEquals(
        (int) (left.value() - right.value()),
        Evaluator.value(Polynomial.difference(left.expr(), right.expr()), values));
  }

  @Property(seed = "2", tries = 500)
  void aRestrictedConditionAgreesWhereItsPremiseHolds(@ForAll long seed) {
    Random random = variables(seed);
    Sample condition = condition(random, 3);
    Sample premise = condition(random, 3);
    Expr holding = premise.value() == 1 ? premise.expr() : premise.expr().not();

    assertEquals(condition.value(), Evaluator.value(condition.expr().given(holding), values));
  }

  @Test
  void theArmsOfNestedBranchesJoinToTheOuterCondition() {
    Expr x = pool.variable(Kind.INT);
    Expr outer = x.below(x.like(9));
    Expr inner = x.equalTo(x.like(3));

    assertEquals(outer, outer.and(inner).or(outer.and(inner.not())));
    assertTrue(outer.and(inner).implies(outer));
  }

  @Test
  void floatsKeepWhatNanAndSignedZerosCanTellApart() {
    Expr x = pool.variable(Kind.FLOAT);

    assertNotEquals(x, x.plus(x.like(0)));
    assertNotEquals(pool.truth(true), x.equalTo(x));
  }

  @Test
  void anExpressionTooDeepToWalkIsRefused() {
    Expr x = pool.variable(Kind.FLOAT);

    Refused refused =
        assertThrows(Refused.class, () -> Stream.iterate(x, x::times).limit(500).toList());

    assertEquals(Refusal.TOO_LARGE, refused.refusal().reason());
  }

  @Test
  void messagesSpellSubscriptsAsTheSourceDoes() {
    Expr i = pool.named(pool.variable(Kind.INT), "i");
    Expr n = pool.named(pool.variable(Kind.INT), "n");

    assertEquals("(i-1)*n+i-(n+2)", i.plus(-1).times(n).plus(i).minus(n.plus(2)).toString());
  }

  private Random variables(long seed) {
    Random random = new Random(seed);
    values.clear();
    for (int i = 0; i < 3; i++) {
      values.put(pool.variable(Kind.INT), (long) Evaluator.corner(random));
    }
    return random;
  }

  private Sample number(Random random, int depth) {
    if (depth <= 0 || random.nextInt(5) == 0) {
      Expr leaf =
          random.nextInt(3) == 0
              ? pool.integer(Evaluator.corner(random))
              : List.copyOf(values.keySet()).get(random.nextInt(values.size()));
      return new Sample(leaf, Evaluator.value(leaf, values));
    }
    Sample a = number(random, depth - 1);
    Sample b = number(random, depth - 1);
    if (random.nextInt(5) == 0) {
      Sample test = condition(random, depth - 2);
      return new Sample(
          test.expr().choose(a.expr(), b.expr()), test.value() == 1 ? a.value() : b.value());
    }
    return apply(OPERATORS.get(random.nextInt(OPERATORS.size())), a, b);
  }

  private Sample condition(Random random, int depth) {
    if (depth <= 0) {
      Op op = List.of(Op.LT, Op.LE, Op.EQ).get(random.nextInt(3));
      return apply(op, number(random, depth + 1), number(random, 0));
    }
    Sample a = condition(random, depth - 1);
    Sample b = condition(random, depth - 1);
    return random.nextBoolean()
        ? new Sample(a.expr().and(b.expr().not()), a.value() & (1 - b.value()))
        : new Sample(a.expr().or(b.expr()), a.value() | b.value());
  }

  private Sample apply(Op op, Sample a, Sample b) {
    return new Sample(
        pool.apply(op, a.expr(), b.expr()), Arithmetic.apply(op, Kind.INT, a.value(), b.value()));
  }
}
