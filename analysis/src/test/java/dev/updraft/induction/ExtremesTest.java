package dev.updraft.induction;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.driver.Compilation;
import dev.updraft.ir.Op;
import dev.updraft.ir.Pass;
import org.junit.jupiter.api.Test;

/** Which searches for the least and the greatest value are reductions as they are written. */
class ExtremesTest {
  private static final double[] VALUES = new double[99];

  static double width(double[] a, double min, double max) {
    for (int i = 0; i < a.length; i++) {
      if (a[i] < min) {
        min = a[i];
      } else if (a[i] > max) {
        max = a[i];
      }
    }
    return max - min;
  }

  @Test
  void aMinimumAndAMaximumArePartedUnlessTheyStartOutCrossed() {
    assertReduces("width", VALUES, 1.0, 1.0);
    assertReduces("width", VALUES, Double.NaN, 1.0);
    assertStays("width", VALUES, 2.0, 1.0);
  }

  static double widthWithTies(double[] a, double min, double max) {
    for (int i = 0; i < a.length; i++) {
      if (a[i] <= min) {
        min = a[i];
      } else if (a[i] >= max) {
        max = a[i];
      }
    }
    return max - min;
  }

  @Test
  void extremesThatBothTakeEqualValuesMustStartApart() {
    assertReduces("widthWithTies", VALUES, 1.0, 2.0);
    assertStays("widthWithTies", VALUES, -0.0, 0.0);
  }

  static int widthOfRows(int[][] a, int min, int max) {
    for (int i = 0; i < a.length; i++) {
      for (int j = 0; j < a[i].length; j++) {
        int value = a[i][j];
        if (value > max) {
          max = value;
        } else if (value != 0 && value <= min) {
          min = value;
        }
      }
    }
    return max - min;
  }

  @Test
  void theyArePartedInAnInnerLoopToo() {
    assertReduces("widthOfRows", new int[9][9], 0, 0);
  }

  static int bestOfTwo(double[] a, double[] b, double best) {
    int at = -1;
    for (int i = 0; i < a.length; i++) {
      if (a[i] > best) {
        best = a[i];
        at = i;
      }
      if (i % 3 == 0 && b[i] > best) {
        best = b[i];
        at = -i;
      }
    }
    return at;
  }

  static int bestWithTwoRulesForTies(double[] a, double[] b, double best) {
    int at = -1;
    for (int i = 0; i < a.length; i++) {
      if (a[i] > best) {
        best = a[i];
        at = i;
      }
      if (b[i] >= best) {
        best = b[i];
        at = -i;
      }
    }
    return at;
  }

  @Test
  void anIterationMayOfferSeveralCandidatesByOneRule() {
    assertReduces("bestOfTwo", VALUES, new double[99], 0.0);
    assertStays("bestWithTwoRulesForTies", VALUES, new double[99], 0.0);
  }

  static double least(double[] a, double least) {
    for (int i = 0; i < a.length; i++) {
      least = smaller(least, a[i], Long.MIN_VALUE);
    }
    return least;
  }

  static double leastWithTheWrongZero(double[] a, double least) {
    for (int i = 0; i < a.length; i++) {
      least = smaller(least, a[i], 0);
    }
    return least;
  }

  private static double smaller(double x, double y, long preferredZero) {
    if (x == y) {
      return Double.doubleToRawLongBits(x) == preferredZero ? x : y;
    }
    return x < y ? x : y < x ? y : Double.NaN;
  }

  @Test
  void branchesCountAsMinOnlyIfTheyTreatZerosAndNanAsItDoes() {
    assertEquals(Op.MIN, compile("least", VALUES, 0.0).plan().root().carried().get(0).next().op());
    assertStays("leastWithTheWrongZero", VALUES, 0.0);
  }

  private static Compilation compile(String method, Object... arguments) {
    return Compilation.of(ExtremesTest.class, method, arguments);
  }

  private static void assertReduces(String method, Object... arguments) {
    Compilation loop = compile(method, arguments);
    assertNull(loop.plan().restructuring());
    assertFalse(loop.plan().reductions().isInexact());
  }

  private static void assertStays(String method, Object... arguments) {
    Compilation loop = compile(method, arguments);
    assertFalse(loop.passes().contains(Pass.REDUCTIONS));
    assertTrue(loop.refusal().startsWith("carried-value"), loop::refusal);
  }
}
