package dev.updraft.induction;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.ir.Evaluator;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.statistics.Statistics;

class TripCountTest {
  private static final int LONGEST_RUN = 200;

  @Property(seed = "1", tries = 5000)
  void aCountThatIsNotMarkedInvalidIsThatOfRunningTheLoop(@ForAll long seed) {
    Random random = new Random(seed);
    Exprs pool = new Exprs();
    Map<Expr, Long> values = new HashMap<>();
    Expr counter = pool.variable(Kind.INT);
    int start = Evaluator.corner(random);
    int limit = random.nextInt(4) == 0 ? Evaluator.corner(random) : start + random.nextInt(40) - 20;
    Expr left = line(counter, start, random.nextInt(7) - 3, values, random);
    Expr right = line(counter, limit, random.nextInt(3) / 2 * -1, values, random);
    if (random.nextInt(4) == 0) {
      left = left.as(Kind.LONG);
      right = right.as(Kind.LONG);
    }
    boolean ordered = random.nextInt(3) > 0;
    boolean holds = ordered && random.nextBoolean();
    Expr test = ordered ? left.below(right) : left.equalTo(right);
    BitSet varying = new BitSet();
    counter.addVariablesTo(varying);

    Optional<TripCount> found =
        TripCount.of(test, holds, counter, varying)
            .filter(trips -> Evaluator.value(trips.invalid(), values) == 0);

    Statistics.collect(found.isPresent());
    Statistics.coverage(valid -> valid.check(true).percentage((Double share) -> share > 25));
    if (found.isPresent()) {
      long count = Evaluator.value(found.get().count(), values);
      assertTrue(count >= 0);
      for (long step = Math.max(0, count - LONGEST_RUN); step <= count; step++) {
        values.put(counter, step);
        assertEquals(step < count, Evaluator.value(test, values) == (holds ? 1 : 0));
      }
    }
  }

  private static Expr line(
      Expr counter, int first, int stride, Map<Expr, Long> values, Random random) {
    return input(counter, first, values, random)
        .plus(counter.times(input(counter, stride, values, random)));
  }

  private static Expr input(Expr like, int value, Map<Expr, Long> values, Random random) {
    Expr input = random.nextBoolean() ? like.like(value) : like.pool().variable(Kind.INT);
    values.put(input, (long) value);
    return input;
  }
}
