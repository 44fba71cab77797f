package programs;

import java.util.Arrays;
import java.util.Random;

/** Loops that their callees make large. Each package-private method has one. */
public final class LargeLoops {
  private static final int N = 300;

  private LargeLoops() {}

  public static void main(String[] args) {
    double[] a = new Random(1).doubles(N).toArray();
    System.out.println(Arrays.hashCode(manyValues(a, 0.5f, 1L << 40)));
    System.out.println(Arrays.hashCode(manyValues(a, -0.75f, -3)));
  }

  /** Its kernel needs more values of each kind than it can have parameters. */
  static double[] manyValues(double[] a, float f, long l) {
    double[] out = new double[N];
    for (int i = 0; i < N; i++) {
      out[i] = sixteen(a[i], i, f, l) - sixteen(a[i], i, f + 16, l + 16);
      out[i] *= sixteen(a[i], i, f + 32, l + 32);
    }
    return out;
  }

  private static double sixteen(double x, int i, float f, long l) {
    return four(x, i, f, l)
        + four(x, i, f + 4, l + 4) * four(x, i, f + 8, l + 8)
        - four(x, i, f + 12, l + 12);
  }

  private static double four(double x, int i, float f, long l) {
    return one(x, i, f, l)
        + one(x, i, f + 1, l + 1)
        + one(x, i, f + 2, l + 2)
        + one(x, i, f + 3, l + 3);
  }

  private static double one(double x, int i, float f, long l) {
    return x * f + (float) x * f + ((i ^ l) % 1001) + (i & (int) -l);
  }
}
