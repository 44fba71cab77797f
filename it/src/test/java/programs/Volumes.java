package programs;

import java.util.Arrays;
import java.util.Random;

/** Chains of stencil sweeps in three dimensions, whose two grids have different borders. */
public final class Volumes {
  private static final int DEEP = 37;
  private static final int HIGH = 33;
  private static final int WIDE = 70;

  static void star(float[] in, float[] out, float[] source) {
    for (int z = 1; z < DEEP - 1; z++) {
      for (int y = 1; y < HIGH - 1; y++) {
        for (int x = 1; x < WIDE - 1; x++) {
          int at = (z * HIGH + y) * WIDE + x;
          float around = in[at - 1] + in[at + 1] + in[at - WIDE] + in[at + WIDE];
          out[at] = (around + in[at - HIGH * WIDE] + in[at + HIGH * WIDE]) / 7 + source[at] * z;
        }
      }
    }
  }

  static void swapped(float[] even, float[] odd, float[] source) {
    for (int pair = 0; pair < 125; pair++) {
      star(even, odd, source);
      star(odd, even, source);
    }
  }

  static void corners(double[][][] in, double[][][] out) {
    for (int z = 2; z < in.length - 2; z++) {
      for (int y = 1; y < HIGH - 1; y++) {
        for (int x = 1; x < WIDE - 1; x++) {
          out[z][y][x] = (in[z - 2][y - 1][x + 1] + in[z + 1][y + 1][x - 1] + in[z][y][x]) / 3;
        }
      }
    }
  }

  static void copiedBack(double[][][] grid, double[][][] next) {
    for (int step = 0; step < 270; step++) {
      corners(grid, next);
      for (int z = 2; z < grid.length - 2; z++) {
        for (int y = 1; y < HIGH - 1; y++) {
          for (int x = 1; x < WIDE - 1; x++) {
            grid[z][y][x] = next[z][y][x];
          }
        }
      }
    }
  }

  private static double[][][] volume(Random random) {
    double[][][] volume = new double[DEEP][HIGH][];
    for (double[][] plane : volume) {
      Arrays.setAll(plane, y -> random.doubles(WIDE).toArray());
    }
    return volume;
  }

  public static void main(String[] arguments) {
    Random random = new Random(1);
    float[][] flat = new float[3][DEEP * HIGH * WIDE];
    for (float[] grid : flat) {
      for (int i = 0; i < grid.length; i++) {
        grid[i] = random.nextFloat();
      }
    }
    swapped(flat[0], flat[1], flat[2]);
    System.out.println(Arrays.deepHashCode(flat));
    double[][][] grid = volume(random);
    double[][][] next = volume(random);
    copiedBack(grid, next);
    System.out.println(Arrays.deepHashCode(grid) + " " + Arrays.deepHashCode(next));
  }
}
