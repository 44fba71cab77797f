package dev.updraft.induction;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Evaluator;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ReductionLoopTest {
  private static final float[] NUMBERS = {Float.NaN, 0f, -0f, 1, 2, Float.POSITIVE_INFINITY, -3};
  private static final int TRIPS = 12;
  private static final int GROUPS = 3;

  private final Exprs pool = new Exprs();
  private final Expr counter = pool.variable(Kind.INT);
  private final Expr element = pool.variable(Kind.FLOAT);
  private final Expr best = pool.variable(Kind.FLOAT);
  private final Expr at = pool.variable(Kind.INT);

  @Property(seed = "1", tries = 1000)
  void iterationsDealtOutInAnyWayGiveTheResultsOfTheirOwnOrder(@ForAll long seed) {
    Random random = new Random(seed);
    Expr taken =
        random.nextInt(5) == 0
            ? element.below(element.like(0))
            : new Reduction.Order(random.nextBoolean(), random.nextBoolean()).beats(element, best);
    Expr most = pool.variable(Kind.FLOAT);
    Expr count = pool.variable(Kind.INT);
    Loop loop =
        loop(
            carried(best, number(random), taken.choose(element, best)),
            carried(at, -1, taken.choose(counter, at)),
            carried(most, number(random), pool.apply(Op.MAX, most, element)),
            carried(count, 5, element.equalTo(element).choose(count.plus(counter), count)));
    long[] data = IntStream.range(0, TRIPS).mapToLong(i -> number(random)).toArray();
    int[] groups = random.ints(TRIPS, 0, GROUPS).toArray();

    ReductionLoop reductions = ReductionLoop.of(loop, false);

    Map<Expr, Long> total = run(reductions.loop(), data, i -> groups[i] == 0);
    for (int group = 1; group < GROUPS; group++) {
      int own = group;
      merge(reductions, total, run(reductions.loop(), data, i -> groups[i] == own));
    }
    run(loop, data, i -> true)
        .forEach(
            (result, expected) ->
                assertEquals(expected, Evaluator.value(reductions.finish(result), total)));
  }

  @Test
  void aFloatSumNeedsLeaveToChangeItsOrder() {
    Loop loop = loop(carried(best, 0, best.plus(element)));

    Refused refused = assertThrows(Refused.class, () -> ReductionLoop.of(loop, false));

    assertEquals(Refusal.FLOAT_ORDER, refused.refusal().reason());
    assertEquals(true, ReductionLoop.of(loop, true).isInexact());
  }

  @Test
  void aValueThatIsUsedTwiceOrThroughTwoOperatorsIsNoReduction() {
    for (Expr next : List.of(at.plus(at), at.times(counter).plus(1), counter.minus(at))) {
      Loop loop = loop(carried(at, 0, next));

      Refused refused = assertThrows(Refused.class, () -> ReductionLoop.of(loop, true));

      assertEquals(Refusal.CARRIED_VALUE, refused.refusal().reason());
    }
  }

  private static long number(Random random) {
    return Arithmetic.bits(NUMBERS[random.nextInt(NUMBERS.length)]);
  }

  private Loop.Carried carried(Expr current, long first, Expr next) {
    return new Loop.Carried(current, current.like(first), next, pool.variable(current.kind()));
  }

  private Loop loop(Loop.Carried... carried) {
    Expr always = pool.truth(true);
    Origin origin = new Origin("1", "");
    return new Loop(
        always, counter, pool.integer(TRIPS), always, List.of(carried), List.of(), origin);
  }

  /** The results of running some of the iterations. */
  private Map<Expr, Long> run(Loop loop, long[] data, Predicate<Integer> runs) {
    Map<Expr, Long> results = new HashMap<>();
    loop.carried().forEach(value -> results.put(value.result(), value.first().bits()));
    for (int i = 0; i < TRIPS; i++) {
      if (runs.test(i)) {
        Map<Expr, Long> now = new HashMap<>(Map.of(counter, (long) i, element, data[i]));
        loop.carried().forEach(value -> now.put(value.current(), results.get(value.result())));
        loop.carried()
            .forEach(value -> results.put(value.result(), Evaluator.value(value.next(), now)));
      }
    }
    return results;
  }

  private static void merge(
      ReductionLoop reductions, Map<Expr, Long> total, Map<Expr, Long> other) {
    List<Expr> results = reductions.loop().results();
    Map<Expr, Long> both = new HashMap<>(total);
    for (int i = 0; i < results.size(); i++) {
      both.put(reductions.others().get(i), other.get(results.get(i)));
    }
    for (int i = 0; i < results.size(); i++) {
      total.put(results.get(i), Evaluator.value(reductions.merged().get(i), both));
    }
  }
}
