package dev.updraft.dependence;

import static dev.updraft.dependence.Linear.constant;
import static dev.updraft.dependence.Linear.variable;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.OptionalLong;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PolyhedronTest {
  private static final Linear I = variable(0);
  private static final Linear J = variable(1);
  private static final Linear K = variable(2);

  /** Whether two points that differ in one variable can store to and load from one element. */
  private static boolean carries(Polyhedron nest, int loop, Linear store, Linear load) {
    Polyhedron pairs =
        nest.and(nest.rename(v -> v + 10)).zero(store.minus(load.rename(v -> v + 10)));
    Linear distance = variable(loop + 10).minus(variable(loop));
    return !pairs.atLeastZero(distance.minus(1)).isEmpty()
        || !pairs.atLeastZero(distance.times(-1).minus(1)).isEmpty();
  }

  @Property(seed = "1", tries = 500)
  void everyLoopOverAPaddedBlockIsIndependentWhateverItsStrides(@ForAll long seed) {
    Random random = new Random(seed);
    int depth = random.nextInt(2, 6);
    Polyhedron nest = Polyhedron.ALL;
    Linear index = constant(random.nextInt(1000));
    long extent = 1;
    for (int v = 0; v < depth; v++) {
      long stride = extent + (random.nextBoolean() ? 0 : random.nextInt(20));
      long trips = random.nextInt(2, (int) Math.pow(2, 30.0 / depth));
      nest = nest.between(0, variable(v), trips - 1);
      index = index.plus(variable(v).times(random.nextBoolean() ? stride : -stride));
      extent += stride * (trips - 1);
    }
    for (int v = 0; v < depth; v++) {
      assertFalse(carries(nest, v, index, index), v + " of " + index + " on " + nest);
      assertTrue(carries(nest, v, index, index.plus(index.coefficient(v))));
    }
  }

  @Test
  void rowsThatOverlapByOneElementDepend() {
    Polyhedron nest = Polyhedron.ALL.between(0, I, 4095).between(0, J, 4096);
    assertTrue(carries(nest, 0, I.times(4096).plus(J), I.times(4096).plus(J)));
  }

  @Test
  void aTriangleIsApartFromItsMirrorImage() {
    Polyhedron nest =
        Polyhedron.ALL.between(0, I, 4999).atLeastZero(J).atLeastZero(I.minus(J).minus(1));
    assertFalse(carries(nest, 0, I.times(5000).plus(J), J.times(5000).plus(I)));
    assertFalse(carries(nest, 1, I.times(5003).plus(J), J.times(5003).plus(I)));
  }

  @Test
  void tilesWithARemainderAreIndependent() {
    Linear row = I.times(32).plus(K);
    Linear column = J.times(48).plus(variable(3));
    Polyhedron nest =
        Polyhedron.ALL
            .between(0, K, 31)
            .between(0, variable(3), 47)
            .atLeastZero(I)
            .atLeastZero(J)
            .between(0, row, 1000)
            .between(0, column, 1000);
    Linear index = row.times(1001).plus(column);
    for (int loop = 0; loop < 4; loop++) {
      assertFalse(carries(nest, loop, index, index));
    }
  }

  @Test
  void aTranspositionByQuotientAndRemainderIsIndependent() {
    Linear remainder = I.minus(J.times(1920));
    Polyhedron nest = Polyhedron.ALL.between(0, I, 1920 * 1080 - 1).between(0, remainder, 1919);
    Linear index = remainder.times(1080).plus(J);
    assertFalse(carries(nest, 0, index, index));
    assertEquals(OptionalLong.of(1920 * 1080 - 1), nest.max(index));
  }

  @Test
  void redAndBlackSquaresAreApart() {
    Polyhedron red =
        Polyhedron.ALL.between(1, I, 4094).between(1, J, 4094).zero(I.plus(J).minus(K.times(2)));
    Linear index = I.times(4096).plus(J);
    assertFalse(carries(red, 0, index, index.plus(4096)));
    assertFalse(carries(red, 1, index, index.minus(1)));
    assertTrue(carries(red, 0, index, index.plus(4097)));
  }

  @Test
  void aRationalPointIsNotEnough() {
    assertTrue(
        Polyhedron.ALL
            .between(27, I.times(11).plus(J.times(13)), 45)
            .between(-10, I.times(7).minus(J.times(9)), 4)
            .isEmpty());
  }

  @Test
  void aFormWithoutABoundHasNoExtreme() {
    Polyhedron half = Polyhedron.ALL.atLeastZero(I.minus(3)).atLeastZero(J.minus(I));
    assertEquals(OptionalLong.of(6), half.min(I.plus(J)));
    assertEquals(OptionalLong.empty(), half.max(I.plus(J)));
    assertEquals(OptionalLong.empty(), half.min(K));
  }

  @Test
  void formsAreValuesAndNeverWrap() {
    assertEquals(Linear.ZERO, I.minus(J).rename(v -> 7));
    assertThrows(ArithmeticException.class, () -> I.times(Long.MAX_VALUE).plus(I));
  }
}
