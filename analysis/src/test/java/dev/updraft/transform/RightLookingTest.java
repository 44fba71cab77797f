package dev.updraft.transform;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Binding;
import dev.updraft.driver.Compilation;
import dev.updraft.driver.TestWorld;
import dev.updraft.ir.Pass;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Restructuring;
import org.junit.jupiter.api.Test;

/** Which nests of dot products become right-looking, and that this is proved for each entry. */
class RightLookingTest {
  private static final int N = 600;

  static void forward(double[][] a, double[] x, int lag) {
    for (int i = 0; i < a.length; i++) {
      double rest = x[i + 1];
      for (int k = 0; k < i; k++) {
        rest -= a[i][k] * x[k + 1 + lag];
      }
      x[i + 1] = rest / a[i][i];
    }
  }

  @Test
  void aTriangularSolveRunsInBlocksUnlessATermIsNeededBeforeItsStep() {
    double[][] a = new double[N][N];
    Compilation loop = compile("forward", a, new double[N + 9], 0);
    assertTrue(isRightLooking(loop));

    Binding.of(loop.plan(), new TestWorld(a, new double[N + 9], -1));
    Refused refused =
        assertThrows(
            Refused.class, () -> Binding.of(loop.plan(), new TestWorld(a, new double[N + 9], 1)));
    assertEquals(Refusal.DEPENDENCE, refused.refusal().reason());
  }

  static void backward(double[][] a, double[] x) {
    for (int i = a.length - 1; i >= 0; i--) {
      double rest = x[i];
      for (int k = i + 1; k < a.length; k++) {
        rest -= a[i][k] * x[k];
      }
      x[i] = rest;
    }
  }

  @Test
  void aSumThatStartsWithTheNewestElementCannotBeAhead() {
    assertFalse(isRightLooking(compile("backward", new double[N][N], new double[N])));
  }

  static void byRows(double[][] a) {
    for (int i = 0; i < a.length; i++) {
      for (int j = 0; j < i; j++) {
        for (int k = 0; k < j; k++) {
          a[i][j] -= a[i][k] * a[j][k];
        }
        a[i][j] /= a[j][j];
      }
      for (int k = 0; k < i; k++) {
        a[i][i] -= a[i][k] * a[i][k];
      }
      a[i][i] = Math.sqrt(a[i][i]);
    }
  }

  @Test
  void aFactorisationByRowsGetsAThreadForEachElement() {
    Compilation loop = compile("byRows", (Object) new double[N][N]);
    assertTrue(isRightLooking(loop));
    assertEquals(N * (N - 1), loop.bind().points(loop.plan()));
  }

  static final class Pivoting {
    boolean even;
  }

  static void byColumns(double[][] a, double[] column, Pivoting state) {
    for (int j = 0; j < a.length; j++) {
      for (int i = 0; i < a.length; i++) {
        column[i] = a[i][j];
      }
      for (int i = 0; i < a.length; i++) {
        double sum = 0;
        for (int k = 0; k < Math.min(i, j); k++) {
          sum += a[i][k] * column[k];
        }
        column[i] -= sum;
        a[i][j] = column[i];
      }
      if (column[j] < 0) {
        state.even = !state.even;
      }
    }
  }

  @Test
  void aFieldThatEachColumnMayChangeIsCarriedAlongAndIsNoRarePath() {
    Compilation loop = compile("byColumns", new double[N][N], new double[N], new Pivoting());
    assertTrue(isRightLooking(loop));
    assertFalse(loop.bind().variant().mayFault());
  }

  private static Compilation compile(String method, Object... arguments) {
    return Compilation.of(RightLookingTest.class, method, arguments);
  }

  private static boolean isRightLooking(Compilation loop) {
    return loop.passes().contains(Pass.TRANSFORM)
        && loop.plan()
            .restructuring()
            .applied()
            .contains(Restructuring.Transformation.RIGHT_LOOKING);
  }
}
