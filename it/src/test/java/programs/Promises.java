package programs;

import java.util.Arrays;
import java.util.Random;

/** Loops about which a config can promise what is not so. */
public final class Promises {
  static float[] weights = new float[5000];

  static float weigh(float[] x, float[] y) {
    float largest = 0;
    for (int i = 0; i < y.length; i++) {
      y[i] += weights[i] * x[i];
      largest = Math.max(largest, y[i]);
    }
    return largest;
  }

  static void pick(int[] table, int[] where, int[] out) {
    for (int i = 0; i < out.length; i++) {
      out[i] = table[where[i]];
    }
  }

  static void follow(int[] a, int[] next) {
    for (int i = a.length - 1; i >= 0; i--) {
      a[i] = a[next[i]] + 1;
    }
  }

  static void scale(double[][] m) {
    for (double[] row : m) {
      for (int c = 0; c < row.length; c++) {
        row[c] = row[c] * 0.5 + c;
      }
    }
  }

  static void tally(int[] values, short[] sum) {
    for (int value : values) {
      sum[1] += (short) value;
      odd += value & 1;
    }
  }

  private static long odd;

  public static void main(String[] args) {
    Random random = new Random(1);
    float[] x = new float[weights.length];
    float[] y = new float[weights.length];
    Arrays.fill(x, 2f);
    for (int call = 0; call < 3; call++) {
      System.out.println(weigh(x, y) + " " + Arrays.hashCode(y));
      java.nio.FloatBuffer.wrap(weights).put(1234, call + 1f);
    }
    int[] where = random.ints(5000, 0, 100).toArray();
    int[] out = new int[where.length];
    where[4000] = 777;
    pick(random.ints(1000).toArray(), where, out);
    System.out.println(Arrays.hashCode(out));
    short[] sum = new short[2];
    tally(out, sum);
    System.out.println(sum[1] + " " + odd);
    int[] chain = new int[50_000];
    int[] next = new int[chain.length];
    Arrays.setAll(next, i -> Math.min(i + 1, next.length - 1));
    follow(chain, next);
    double[][] m = new double[50][60];
    scale(m);
    System.out.println(Arrays.hashCode(chain) + " " + Arrays.deepHashCode(m));
  }
}
