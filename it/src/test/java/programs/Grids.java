package programs;

import java.util.Arrays;
import java.util.Random;

/**
 * Stencils whose grids swap roles or are copied back, in the shapes that temporal blocking must get
 * right.
 */
public final class Grids {
  private static final Random RANDOM = new Random(6);

  /** Stores every cell, on two paths. */
  static void whole(float[] a, float[] b, int rows, int columns, float weight) {
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        int p = i * columns + j;
        if (i == 0 || j == 0 || i == rows - 1 || j == columns - 1) {
          b[p] = -a[p];
        } else {
          b[p] = weight * (a[p - 1] - a[p + 1]) + 0.5f * (a[p - columns] + a[p + columns]);
        }
      }
    }
  }

  /** Each grid keeps its own border, and a third array is read. */
  static void inside(double[][] a, double[][] b, double[][] source) {
    for (int i = 1; i < a.length - 1; i++) {
      for (int j = 1; j < a[0].length - 1; j++) {
        b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) + source[i][j];
      }
    }
  }

  /** Reads past both ends of each row, two cells far, and leaves some cells out. */
  static void wrapping(int[] a, int[] b, int rows, int columns) {
    for (int i = 3; i < rows - 3; i++) {
      for (int j = 0; j < columns; j++) {
        int p = i * columns + j;
        if (j != 7) {
          b[p] = 3 * a[p - 2] + 5 * a[p + 2 * columns + 1] - a[p - columns + 2] + i * j;
        }
      }
    }
  }

  /** Narrow elements, and a value that depends on a test of data. */
  static void life(byte[] a, byte[] b, int rows, int columns) {
    for (int i = 1; i < rows - 1; i++) {
      for (int j = 1; j < columns - 1; j++) {
        int p = i * columns + j;
        int around = a[p - columns - 1] + a[p + columns + 1] + a[p - columns + 1] + a[p + 1];
        b[p] = (byte) (around > a[p] ? around * 77 : a[p - 1] + 1);
      }
    }
  }

  /** Has one dimension, and reads further to one side. */
  static void line(long[] a, long[] b) {
    for (int i = 3; i < a.length - 1; i++) {
      b[i] = 3 * a[i - 3] - a[i + 1] + i;
    }
  }

  static void longs(long[] a, long[] b, int pairs) {
    for (int pair = 0; pair < pairs; pair++) {
      line(a, b);
      line(b, a);
    }
    // The first copies take a cell of the border along, and the others leave out one of the result.
    copiedBack(a, b, 2, 3 * pairs);
    copiedBack(a, b, 4, pairs);
  }

  static void copiedBack(long[] a, long[] b, int first, int steps) {
    for (int step = 0; step < steps; step++) {
      line(a, b);
      System.arraycopy(b, first, a, first, a.length - 1 - first);
    }
  }

  static void floats(float[] a, float[] b, int rows, int columns, int sweeps) {
    for (int sweep = 0; sweep < sweeps; sweep++) {
      whole(sweep % 2 == 0 ? a : b, sweep % 2 == 0 ? b : a, rows, columns, 0.25f);
    }
  }

  /** The host looks, stores and changes a weight in the middle of chains. */
  static float interrupted(float[] a, float[] b, int rows, int columns) {
    float seen = 0;
    for (int pair = 0; pair < 60; pair++) {
      whole(a, b, rows, columns, pair < 45 ? 0.25f : 0.125f);
      if (pair % 13 == 12) {
        seen += a[5 * columns + 5];
      }
      whole(b, a, rows, columns, pair < 50 ? 0.25f : 0.125f);
      if (pair % 17 == 16) {
        a[9 * columns + 9] = pair;
      }
    }
    return seen;
  }

  static void doubles(double[][] a, double[][] b, double[][] source, int pairs) {
    for (int pair = 0; pair < pairs; pair++) {
      inside(a, b, source);
      inside(b, a, source);
    }
    for (int step = 0; step < 2 * pairs; step++) {
      inside(a, b, source);
      for (int i = 1; i < a.length - 1; i++) {
        System.arraycopy(b[i], 1, a[i], 1, a[0].length - 2);
      }
    }
  }

  static void ints(int[] a, int[] b, int rows, int columns, int pairs) {
    for (int pair = 0; pair < pairs; pair++) {
      wrapping(a, b, rows, columns);
      wrapping(b, a, rows, columns);
    }
  }

  static void bytes(byte[] a, byte[] b, int rows, int columns, int pairs) {
    for (int pair = 0; pair < pairs; pair++) {
      life(a, b, rows, columns);
      life(b, a, rows, columns);
    }
  }

  public static void main(String[] args) {
    run(500, 601, 40);
    int[][] sizes = {{9, 64}, {51, 65}, {131, 109}, {64, 200}, {300, 63}, {100, 108}};
    for (int i = 0; i < sizes.length; i++) {
      run(sizes[i][0], sizes[i][1], 4 + i);
    }
    float[][] grids = {randomFloats(120 * 130), randomFloats(120 * 130)};
    System.out.println(interrupted(grids[0], grids[1], 120, 130));
    System.out.println(Arrays.deepHashCode(grids));
  }

  private static void run(int rows, int columns, int pairs) {
    int cells = rows * columns;
    float[][] floats = {randomFloats(cells), randomFloats(cells)};
    floats(floats[0], floats[1], rows, columns, 2 * pairs + 1);
    double[][][] doubles = new double[3][rows][];
    for (double[][] grid : doubles) {
      Arrays.setAll(grid, row -> RANDOM.doubles(columns).toArray());
    }
    doubles(doubles[0], doubles[1], doubles[2], pairs);
    int[][] ints = {RANDOM.ints(cells).toArray(), RANDOM.ints(cells).toArray()};
    ints(ints[0], ints[1], rows, columns, pairs);
    byte[][] bytes = new byte[2][cells];
    RANDOM.nextBytes(bytes[0]);
    RANDOM.nextBytes(bytes[1]);
    bytes(bytes[0], bytes[1], rows, columns, pairs);
    long[][] longs = {RANDOM.longs(cells).toArray(), RANDOM.longs(cells).toArray()};
    longs(longs[0], longs[1], pairs);
    for (Object[] grids : new Object[][] {floats, doubles, ints, bytes, longs}) {
      System.out.println(Arrays.deepHashCode(grids));
    }
  }

  private static float[] randomFloats(int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = RANDOM.nextFloat();
    }
    return values;
  }
}
