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
import org.junit.jupiter.api.Test;

/** Which transformations well-known nests get, and that each is proved again for other values. */
class TransformationSearchTest {
  private static final int N = 64;

  static void transposedProduct(double[][] a, double[] x, double[] y) {
    for (int i = 0; i < x.length; i++) {
      for (int j = 0; j < y.length; j++) {
        y[j] += a[i][j] * x[i];
      }
    }
  }

  @Test
  void aParallelInnerLoopMovesOutwards() {
    Compilation loop =
        compile("transposedProduct", new double[N][N], new double[N], new double[99]);
    assertEquals("", applied(loop), "a has too few columns, so the loop is sure to throw");

    loop = compile("transposedProduct", new double[N][99], new double[N], new double[99]);
    assertEquals("[interchange]", applied(loop));
    assertEquals(99, loop.bind().points(loop.plan()));
  }

  static void rowThenColumnProducts(double[][] a, double[] x, double[] y) {
    for (int i = 0; i < a.length; i++) {
      double dot = 0;
      for (int j = 0; j < x.length; j++) {
        dot += a[i][j] * x[j];
      }
      for (int j = 0; j < x.length; j++) {
        y[j] += a[i][j] * dot;
      }
    }
  }

  @Test
  void twoInnerLoopsThatShareAValueArePartedAndEachGetsItsOwnAxis() {
    assertEquals(
        "[scalar expansion, distribution, interchange]",
        applied(compile("rowThenColumnProducts", new double[N][N], new double[N], new double[N])));
  }

  static void sweep(double[] g, int n, int reach) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        int at = (i + 1) * (n + 9) + j + 1;
        g[at] = g[at - 1] + g[at - (n + 9) + reach];
      }
    }
  }

  @Test
  void aSweepInPlaceRunsInFrontsAsLongAsItsReachAllows() {
    double[] grid = new double[20_000];
    Compilation loop = compile("sweep", grid, N, 1);
    assertEquals("[a wavefront]", applied(loop));
    assertEquals(N / 2, loop.bind().points(loop.plan()));

    Binding.of(loop.plan(), new TestWorld(grid, 100, 0));
    assertDependent(loop, grid, N, 2);
  }

  static void planes(double[][][] g, double[][] t, int n, int reach) {
    for (int done = 0; done < n - 2; done++) {
      int k = n - 2 - done;
      double[] pair = new double[2];
      for (int j = 1; j < n - 4; j++) {
        for (int i = 1; i < n - 4; i++) {
          t[j][i] = g[k + 1][j][i] / 2;
        }
      }
      for (int j = n - 5; j > 0; j--) {
        for (int i = n - 5; i > 0; i--) {
          for (int m = 0; m < 2; m++) {
            pair[m] = g[k][j + m][i + 1 - m];
          }
          g[k][j][i] = t[j][i - reach] + pair[0] * pair[1];
        }
      }
    }
  }

  @Test
  void theSweepsOfAPlaneAreReversedAndFusedSoThatAllPlanesRunInFronts() {
    double[][][] volume = new double[N][N][N];
    Compilation loop = compile("planes", volume, new double[N][N], N, 0);
    assertEquals("[fusion and hyperplanes]", applied(loop));
    assertEquals((N - 2) * (N - 5), loop.bind().points(loop.plan()));
    assertDependent(loop, volume, new double[N][N], N, 1);
  }

  static boolean cholesky(double[][] a, double[][] l) {
    boolean positive = true;
    for (int j = 0; j < a.length; j++) {
      double squares = 0;
      for (int k = 0; k < j; k++) {
        double sum = 0;
        for (int i = 0; i < k; i++) {
          sum += l[k][i] * l[j][i];
        }
        l[j][k] = (a[j][k] - sum) / l[k][k];
        squares += l[j][k] * l[j][k];
      }
      positive &= a[j][j] > squares;
      l[j][j] = Math.sqrt(a[j][j] - squares);
    }
    return positive;
  }

  @Test
  void theValuesThatARowCarriesAreExpandedSoThatItCanRunInFronts() {
    assertEquals(
        "[scalar expansion, distribution, a wavefront, a scan]",
        applied(compile("cholesky", new double[200][200], new double[200][200])));
  }

  static void shortestPaths(int[][] d) {
    for (int k = 0; k < d.length; k++) {
      for (int i = 0; i < d.length; i++) {
        for (int j = 0; j < d.length; j++) {
          d[i][j] = Math.min(d[i][j], d[i][k] + d[k][j]);
        }
      }
    }
  }

  @Test
  void thePivotsRowAndColumnAreSplitOff() {
    Compilation loop = compile("shortestPaths", (Object) new int[N][N]);
    assertEquals("[index-set splitting, a loop on the host]", applied(loop));
    assertEquals((N - 1) * (N - 1), loop.bind().points(loop.plan()));
  }

  static void eliminate(double[][] m) {
    for (int k = 0; k < m.length; k++) {
      for (int i = k + 1; i < m.length; i++) {
        m[i][k] /= m[k][k];
        for (int j = k + 1; j < m.length; j++) {
          m[i][j] -= m[i][k] * m[k][j];
        }
      }
    }
  }

  @Test
  void theStepsOfAnEliminationAreRepeatedByTheHostButTheFrontsOfASweepAreNot() {
    assertTrue(compile("eliminate", (Object) new double[N][N]).plan().repeatsRoot());
    assertFalse(compile("sweep", new double[20_000], N, 1).plan().repeatsRoot());
  }

  static void shift(float[] a, int by) {
    for (int i = 0; i < a.length - 16; i++) {
      a[i + 8] = a[i + 8 + by] * 2;
    }
  }

  @Test
  void storesAreDelayedOnlyWhereNoIterationReadsThem() {
    Compilation loop = compile("shift", new float[999], 3);
    assertEquals("[delayed stores]", applied(loop));
    assertDependent(loop, new float[999], -3);
  }

  static void offsets(int[] counts, int[] offsets) {
    for (int i = 0; i < counts.length; i++) {
      offsets[i + 1] = offsets[i] + counts[i];
    }
  }

  static void runningTotal(float[] in, float[] out) {
    for (int i = 0; i < in.length; i++) {
      out[i + 1] = out[i] + in[i];
    }
  }

  @Test
  void aPrefixSumIsAScanUnlessItIsRounded() {
    Compilation loop = compile("offsets", new int[9000], new int[9001]);
    assertEquals("[a scan]", applied(loop));
    assertEquals(9000, loop.bind().points(loop.plan()));
    assertEquals("", applied(compile("runningTotal", new float[9000], new float[9001])));
  }

  static int keep(int[] in, int[] out) {
    int kept = 0;
    for (int i = 0; i < in.length; i++) {
      if (in[i] > 0) {
        out[kept++] = in[i];
      }
    }
    return kept;
  }

  @Test
  void compactionIsAScanUnlessItWorksInPlace() {
    int[] values = new int[9000];
    assertEquals("[a scan]", applied(compile("keep", values, new int[9000])));
    assertEquals("", applied(compile("keep", values, values)));
  }

  static void triplets(int[] row, double[] value, double[] y) {
    for (int p = 0; p < row.length; p++) {
      y[row[p]] += value[p];
    }
  }

  @Test
  void aScatterIsSortedIntoBuckets() {
    assertEquals(
        "[bucketing by index]",
        applied(compile("triplets", new int[9000], new double[9000], new double[9])));
  }

  static double logLikelihood(double[] p) {
    double total = 0;
    for (int i = 0; i < p.length; i++) {
      total += Math.log(p[i]);
    }
    return total;
  }

  static double sum(double[] p) {
    double total = 0;
    for (int i = 0; i < p.length; i++) {
      total += p[i];
    }
    return total;
  }

  @Test
  void aRoundedSumKeepsItsOrderAndIsOffloadedOnlyIfItsTermsAreCostly() {
    assertEquals("[a reduction in order]", applied(compile("logLikelihood", new double[9000])));
    assertEquals("", applied(compile("sum", new double[9000])));
  }

  static void sweeps(double[] a, double[] b, int steps) {
    for (int step = 0; step < steps; step++) {
      for (int i = 1; i < a.length - 1; i++) {
        b[i] = a[i - 1] + a[i + 1];
      }
      for (int i = 1; i < a.length - 1; i++) {
        a[i] = b[i];
      }
    }
  }

  @Test
  void aLoopThatOnlyRepeatsItsSweepsLeavesThemToBeLaunchedOneByOne() {
    assertEquals("", applied(compile("sweeps", new double[9000], new double[9000], 50)));
  }

  static void normalise(double[][] a, int n) {
    for (int k = 0; k < n; k++) {
      double norm = 0;
      for (int j = 0; j < n; j++) {
        norm += a[k][j];
      }
      for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
          a[i][j] /= norm;
        }
      }
    }
  }

  @Test
  void aSerialStepPassesItsResultOnInATemporaryElement() {
    assertEquals(
        """
        host for %i0 < max(n - k, 0):
          serial:
            for %i1 < max(n, 0):
              carry %norm = 0.0
              %1 = load a[k + %i0][%i1]
              next %norm = %norm + %1 -> %norm.1
            store scratch%2[0] = %norm.1
          parallel for %i2 < max(n, 0):
            %norm.1 = load scratch%2[0]
            for %i3 < max(n, 0):
              %3 = load a[%i2][%i3]
              store a[%i2][%i3] = %3 / %norm.1
        exit
        """,
        compile("normalise", new double[N][N], N)
            .ir(Pass.TRANSFORM)
            .replaceAll(" *(fault|\\$).*\n", ""));
  }

  private static Compilation compile(String method, Object... arguments) {
    return Compilation.of(TransformationSearchTest.class, method, arguments);
  }

  /** The names of the transformations, or nothing if the loop has none. */
  private static String applied(Compilation loop) {
    return loop.passes().contains(Pass.TRANSFORM)
        ? loop.plan().restructuring().applied().toString()
        : "";
  }

  private static void assertDependent(Compilation loop, Object... arguments) {
    Refused refused =
        assertThrows(Refused.class, () -> Binding.of(loop.plan(), new TestWorld(arguments)));
    assertEquals(Refusal.DEPENDENCE, refused.refusal().reason());
  }
}
