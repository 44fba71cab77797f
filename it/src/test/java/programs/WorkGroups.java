package programs;

import java.util.Arrays;
import java.util.Random;

/** Sums that work-groups compute through local memory, at sizes that fill no tile evenly. */
public final class WorkGroups {
  private static final Random RANDOM = new Random(8);

  static void product(float[] a, float[] b, float[] c, int rows, int depth, int columns) {
    for (int i = 0; i < rows; i++) {
      for (int j = 0; j < columns; j++) {
        float sum = 0;
        for (int k = 0; k < depth; k++) {
          sum += a[i * depth + k] * b[k * columns + j];
        }
        c[i * columns + j] = sum;
      }
    }
  }

  static void scaled(double[][] a, double[][] b, double[][] c) {
    for (int i = 0; i < c.length; i++) {
      for (int j = 0; j < c[0].length; j++) {
        c[i][j] *= 0.75;
      }
      for (int k = 0; k < b.length; k++) {
        for (int j = 0; j < c[0].length; j++) {
          c[i][j] += 1.5 * a[i][k] * b[k][j];
        }
      }
    }
  }

  /** Both operands lie along rows, one is narrow, and the counters show in the result. */
  static void distances(byte[] a, int[] b, int[] weights, int[] c, int side) {
    for (int i = 0; i < side; i++) {
      for (int j = 0; j < side; j++) {
        int hash = j;
        for (int k = 0; k < weights.length; k++) {
          int gap = a[i * weights.length + k] - b[j * weights.length + k];
          hash = 31 * hash + Math.abs(gap) * weights[k] + k * i;
        }
        c[i * side + j] += hash;
      }
    }
  }

  /** The second sum needs the first in every thread of its point. */
  static void spread(float[] values, float[] out, int length) {
    for (int i = 0; i < out.length; i++) {
      float sum = 0;
      for (int j = 0; j < length; j++) {
        sum += values[i * length + j];
      }
      float squares = 0;
      for (int j = 0; j < length; j++) {
        float gap = values[i * length + j] - sum / length;
        squares += gap * gap;
      }
      out[i] = squares;
    }
  }

  static void pull(float[] x, float[] out) {
    for (int i = 0; i < x.length; i++) {
      float sum = 1;
      for (int j = 0; j < x.length; j++) {
        float gap = x[j] - x[i];
        sum += 2 / (float) Math.sqrt(gap * gap + 0.01f);
      }
      out[i] = sum;
    }
  }

  /** Ints add up the same in any order. */
  static void count(int[] x, long[] out) {
    for (int i = 0; i < x.length; i++) {
      long sum = i;
      for (int j = 0; j < x.length; j++) {
        sum += x[j] ^ x[i];
      }
      out[i] = sum;
    }
  }

  public static void main(String[] args) {
    if (args.length > 0) {
      float[] out = new float[1003];
      pull(floats(out.length), out);
      System.out.println(Arrays.toString(out));
      return;
    }
    for (int[] size : new int[][] {{1801, 19, 1799}, {1790, 8, 1795}, {1792, 3, 1792}}) {
      float[] c = new float[size[0] * size[2]];
      product(floats(size[0] * size[1]), floats(size[1] * size[2]), c, size[0], size[1], size[2]);
      System.out.println(Arrays.hashCode(c));
    }
    double[][] c = doubles(901, 907);
    scaled(doubles(901, 43), doubles(43, 907), c);
    System.out.println(Arrays.deepHashCode(c));

    byte[] a = new byte[451 * 37];
    RANDOM.nextBytes(a);
    int[] hashes = ints(451 * 451);
    distances(a, ints(a.length), ints(37), hashes, 451);
    System.out.println(Arrays.hashCode(hashes));

    float[] out = new float[333];
    spread(floats(333 * 301), out, 301);
    System.out.println(Arrays.hashCode(out));
    pull(floats(333), out);
    System.out.println(Arrays.hashCode(out));
    long[] counts = new long[333];
    count(ints(333), counts);
    System.out.println(Arrays.hashCode(counts));
  }

  private static int[] ints(int count) {
    return RANDOM.ints(count).toArray();
  }

  private static double[][] doubles(int rows, int columns) {
    double[][] values = new double[rows][];
    Arrays.setAll(values, row -> RANDOM.doubles(columns).toArray());
    return values;
  }

  private static float[] floats(int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = RANDOM.nextFloat();
    }
    return values;
  }
}
