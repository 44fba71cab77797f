package dev.updraft.bind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.driver.Compilation;
import dev.updraft.driver.TestWorld;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.Iterations;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import org.junit.jupiter.api.Test;

/** A matrix in square blocks, of which those in the last column are narrower. */
class BlockedLayoutTest {
  private static final int N = 20;

  static void symmetric(double[][] blocks, int n, int lastWidth) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        set(blocks, lastWidth, i, j);
        set(blocks, lastWidth, j, i);
      }
    }
  }

  private static void set(double[][] blocks, int lastWidth, int row, int column) {
    int block = column / 8;
    int width = block == 2 ? lastWidth + 16 - 8 * block : 8;
    blocks[row / 8 * 3 + block][row % 8 * width + column - 8 * block] = row;
  }

  @Test
  void aWidthThatTheLastBlocksNumberFixesIsAConstantThere() {
    assertEquals(
        N, bind(4).extents().values().stream().mapToInt(trips -> trips).max().orElseThrow());
  }

  @Test
  void rowsThatOverlapInTheLastBlockAreStillADependence() {
    assertEquals(Refusal.DEPENDENCE, assertThrows(Refused.class, () -> bind(3)).refusal().reason());
  }

  private static Binding bind(int lastWidth) {
    Object[] arguments = {new double[9][64], N, lastWidth};
    Plan plan =
        new Compilation(
                BlockedLayoutTest.class,
                "symmetric",
                Promises.NONE,
                Iterations.ALL,
                new double[9][64],
                N,
                4)
            .plan();
    return Binding.of(plan, new TestWorld(arguments));
  }
}
