package dev.updraft.dependence;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PolyhedronPropertiesTest {
  @Property(seed = "1", tries = 4000)
  void answersAreExactForSmallCoefficients(@ForAll long seed) {
    SmallPolyhedron sample = SmallPolyhedron.random(seed, 9);
    TreeSet<Long> values = sample.values();
    String text = sample.form() + " on " + sample.polyhedron();
    assertEquals(values.isEmpty(), sample.polyhedron().isEmpty(), text);
    if (!values.isEmpty()) {
      assertEquals(OptionalLong.of(values.first()), sample.polyhedron().min(sample.form()), text);
      assertEquals(OptionalLong.of(values.last()), sample.polyhedron().max(sample.form()), text);
    }
  }

  @Property(seed = "2", tries = 1000)
  void answersAreSoundWhereProductsOverflow(@ForAll long seed) {
    SmallPolyhedron sample = SmallPolyhedron.random(seed, Integer.MAX_VALUE - 1);
    TreeSet<Long> values = sample.values();
    if (!values.isEmpty()) {
      Polyhedron polyhedron = sample.polyhedron();
      assertFalse(polyhedron.isEmpty(), polyhedron::toString);
      assertTrue(polyhedron.min(sample.form()).orElse(Long.MIN_VALUE) <= values.first());
      assertTrue(polyhedron.max(sample.form()).orElse(Long.MAX_VALUE) >= values.last());
    }
  }

  /** Whether two iterations of the outer loop of three store to and load from one element. */
  @Property(seed = "3", tries = 1500)
  void dependenceVerdictsMatchEnumeration(@ForAll long seed) {
    Random random = new Random(seed);
    int[] trips = random.ints(3, 1, 9).toArray();
    boolean triangular = random.nextBoolean();
    Linear store = subscript(random);
    Linear load = random.nextBoolean() ? store.plus(random.nextInt(-9, 10)) : subscript(random);
    Map<Long, Integer> storedBy = new HashMap<>();
    boolean conflict = false;
    for (Linear access : new Linear[] {store, load}) {
      for (int n = 0; n < trips[0] * trips[1] * trips[2]; n++) {
        int i = n % trips[0];
        int j = n / trips[0] % trips[1];
        int k = n / trips[0] / trips[1];
        long index = at(access, i, j, k);
        if (triangular && j > i) {
          continue;
        } else if (access == store) {
          storedBy.merge(index, i, Math::min);
        } else {
          conflict |= storedBy.getOrDefault(index, i) < i;
        }
      }
    }
    Polyhedron nest = Polyhedron.ALL;
    for (int v = 0; v < 3; v++) {
      nest = nest.between(0, Linear.variable(v), trips[v] - 1);
    }
    nest = triangular ? nest.atLeastZero(Linear.variable(0).minus(Linear.variable(1))) : nest;
    Polyhedron pairs =
        nest.and(nest.rename(v -> v + 3))
            .zero(store.minus(load.rename(v -> v + 3)))
            .atLeastZero(Linear.variable(3).minus(Linear.variable(0)).minus(1));
    assertEquals(!conflict, pairs.isEmpty(), pairs::toString);
  }

  /** Whether an element of a triangle of a flat square is another one's mirror image. */
  @Property(seed = "4", tries = 300)
  void mirroredTrianglesMeetOnlyWhereTheyReachBeyondTheDiagonal(@ForAll long seed) {
    Random random = new Random(seed);
    int n = random.nextInt(8, 40_000);
    int offset = random.nextInt(-2, 3);
    Linear row = Linear.variable(0);
    Linear column = row.plus(Linear.variable(1)).plus(offset);
    Polyhedron triangle =
        Polyhedron.ALL
            .between(0, row, n - 1)
            .between(0, Linear.variable(1), n + 1)
            .between(0, column, n - 1);
    Polyhedron pairs =
        triangle
            .and(triangle.rename(v -> v + 2))
            .zero(row.times(n).plus(column).minus(column.times(n).plus(row).rename(v -> v + 2)))
            .atLeastZero(Linear.variable(2).minus(row).minus(1));
    assertEquals(offset >= 0, pairs.isEmpty(), pairs::toString);
  }

  private static Linear subscript(Random random) {
    Linear index = Linear.constant(random.nextInt(20));
    for (int v = 0; v < 3; v++) {
      int bound = new int[] {2, 10, 100}[random.nextInt(3)];
      index = index.plus(Linear.variable(v).times(random.nextInt(-bound, bound + 1)));
    }
    return index;
  }

  private static long at(Linear form, int i, int j, int k) {
    return form.constant()
        + form.coefficient(0) * i
        + form.coefficient(1) * j
        + form.coefficient(2) * k;
  }
}
