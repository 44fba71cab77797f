package programs;

import java.util.Arrays;
import java.util.Random;

/** Loops over several megabytes, for a device that is given less. */
public final class Oversize {
  static void smooth(float[] in, float[] out) {
    for (int i = 1; i < in.length - 1; i++) {
      out[i] = (in[i - 1] + in[i] + in[i + 1]) / 3f;
    }
  }

  static long multiply(int[][] m, int[] x, int[] y) {
    long total = 0;
    for (int r = m.length - 1; r >= 0; r--) {
      int sum = 0;
      for (int c = 0; c < x.length; c++) {
        sum += m[r][c] * x[c];
      }
      y[r] += sum;
      total += sum;
    }
    return total;
  }

  static void divide(int[] a, int[] divisors) {
    for (int i = 0; i < a.length; i++) {
      a[i] /= divisors[i];
    }
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    float[] in = new float[1_000_000];
    float[] out = new float[in.length];
    for (int i = 0; i < in.length; i++) {
      in[i] = random.nextFloat();
    }
    smooth(in, out);
    int[][] m = new int[1000][];
    Arrays.setAll(m, r -> random.ints(1000).toArray());
    int[] y = new int[m.length];
    long total = multiply(m, random.ints(1000).toArray(), y);
    System.out.println(Arrays.hashCode(out) + " " + Arrays.hashCode(y) + " " + total);
    int[] a = random.ints(1_000_000).toArray();
    int[] divisors = random.ints(a.length, 1, 100).toArray();
    divide(a, divisors);
    divisors[700_000] = 0;
    try {
      divide(a, divisors);
    } catch (ArithmeticException e) {
      System.out.println(e + " at " + e.getStackTrace()[0]);
    }
    System.out.println(Arrays.hashCode(a));
  }
}
