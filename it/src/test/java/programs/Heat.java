package programs;

import java.util.Arrays;

/** A region whose loops depend on a local, a field and a copy that all change as it goes on. */
public final class Heat {
  private static float rate;

  private Heat() {}

  static void simulate(float[][] grid, float[] source, float[] last, boolean looks) {
    float[][] from = grid;
    float[][] to = new float[grid.length][grid[0].length];
    for (int step = 0; step < 10; step++) {
      rate = 1f / (step + 5);
      diffuse(from, to, source, step);
      System.arraycopy(to[7], 0, last, 0, last.length);
      float[][] swap = from;
      from = to;
      to = swap;
      if (looks && step == 2) {
        source[0] = from[1][1];
      }
    }
  }

  static void diffuse(float[][] from, float[][] to, float[] source, int step) {
    for (int i = 1; i < from.length - 1; i++) {
      for (int j = 1; j < source.length - 1; j++) {
        to[i][j] = from[i][j] + rate * (from[i - 1][j] + from[i][j + 1]) + source[j] * step;
      }
    }
  }

  /** With an argument, the host reads a result in the middle of the region. */
  public static void main(String[] arguments) {
    float[][] grid = new float[100][100];
    float[] source = new float[100];
    float[] last = new float[100];
    for (int i = 0; i < grid.length; i++) {
      Arrays.fill(grid[i], i);
      source[i] = i % 3;
    }
    simulate(grid, source, last, arguments.length > 0);
    System.out.println(Arrays.deepHashCode(new Object[] {grid, source, last}));
  }
}
