package dev.updraft.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import dev.updraft.ir.Access;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Pass;
import dev.updraft.ir.Statements;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.Tile;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The kernels that compiled loops end as, through every stage of the analysis. */
class ScheduledKernelsTest {
  private static final int LARGE = 2048;

  static void ikj(float[] a, float[] b, float[] c, int n) {
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < n; k++) {
        for (int j = 0; j < n; j++) {
          c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
      }
    }
  }

  static void eliminate(double[][] m, double[] top, int n) {
    for (int i = 0; i < n; i++) {
      m[i][0] /= top[0];
      double factor = m[i][0];
      for (int j = 1; j < n; j++) {
        m[i][j] -= factor * top[j];
      }
    }
  }

  static long total(int[][] m, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        sum += m[i][j];
      }
    }
    return sum;
  }

  static void byColumns(float[] m, int n) {
    for (int x = 0; x < n; x++) {
      for (int y = 0; y < n; y++) {
        m[y * n + x] *= 2;
      }
    }
  }

  @Test
  void aProductInIkjOrderGetsAThreadPerElementAndKeepsItInARegister() {
    Compilation loop = compile("ikj", new float[9], new float[9], new float[9], 3);
    assertEquals(1, loop.kernels(true).size());
    assertEquals(
        """
        kernel %i0 < max(n, 0), %i1 < max(n - i, 0):
          %1 = load c[(i + %i1) * n + %i0] if 0 < max(n, 0)
          for %i2 < max(n, 0):
            carry %2 = %1
            %3 = load a[(i + %i1) * n + %i2] if 0 < max(n, 0)
            %4 = load b[%i2 * n + %i0]
            next %2 = %2 + %3 * %4 -> %5
          store c[(i + %i1) * n + %i0] = %5 if 0 < max(n, 0)
        """,
        loop.ir(Pass.KERNEL_HOIST));
  }

  @Test
  void aLargeProductIsTiledSoThatSixteenLoadsServeSixtyFourPoints() {
    float[] matrix = new float[LARGE * LARGE];
    Kernel kernel = compile("ikj", matrix, matrix, matrix.clone(), LARGE).kernels(false).get(0);

    assertEquals(new Tile(8, 8), kernel.tile());
    assertEquals(16, Statements.all(kernel.body(), Loop.class).get(0).body().size());
  }

  @Test
  void withFastLocalMemoryAWorkGroupSharesThoseLoads() {
    float[] matrix = new float[LARGE * LARGE];
    Kernel kernel = compile("ikj", matrix, matrix, matrix.clone(), LARGE).kernels(true).get(0);

    List<Loop> loops = Statements.all(kernel.body(), Loop.class);
    List<Access> loads = Statements.all(loops.get(loops.size() - 1).body(), Access.class);
    assertEquals(new Tile(128, 128), kernel.tile());
    assertNotNull(kernel.group());
    assertEquals(
        Collections.nCopies(16, Memory.Storage.GROUP),
        loads.stream().map(load -> load.memory().storage()).toList());
  }

  @Test
  void aValueThatAnEarlierPhaseOverwritesIsHandedOn() {
    List<Kernel> kernels = compile("eliminate", new double[9][9], new double[9], 9).kernels(true);

    assertEquals(List.of(1, 2), kernels.stream().map(kernel -> kernel.axes().size()).toList());
    assertEquals(
        List.of(Memory.Storage.HOST, Memory.Storage.SCRATCH),
        Statements.written(kernels.get(0).body()).stream().map(Memory::storage).toList());
  }

  @Test
  void aSumOverTwoLoopsIsSpreadOverBoth() {
    Kernel kernel = compile("total", new int[9][9], 9).kernels(true).get(0);

    assertEquals(2, kernel.axes().size());
    assertEquals(1, kernel.sums().size());
  }

  @Test
  void aColumnWalkPutsTheOuterLoopOnNeighbouringThreads() {
    Compilation loop = compile("byColumns", new float[81], 9);
    assertEquals(loop.plan().root().counter(), loop.kernels(true).get(0).axes().get(0).counter());
  }

  private static Compilation compile(String name, Object... arguments) {
    return Compilation.of(ScheduledKernelsTest.class, name, arguments);
  }
}
