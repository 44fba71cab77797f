package programs;

import java.util.Arrays;
import java.util.Random;

/** Loops that their callees make large. Each package-private method has one. */
public final class LargeLoops {
  private static final int N = 300;

  private static double weight = 0.5;

  private LargeLoops() {}

  public static void main(String[] args) {
    double[] a = new Random(1).doubles(N).toArray();
    System.out.println(Arrays.hashCode(manyValues(a, 0.5f, 1L << 40)));
    System.out.println(Arrays.hashCode(manyValues(a, -0.75f, -3)));
    System.out.println(Arrays.hashCode(treeOfCalls(a)));
    weight = 0.75;
    System.out.println(Arrays.hashCode(treeOfCalls(a)));
    System.out.println(manyAccesses(new Random(2).ints(N * 128).toArray(), N));
    int[] order = new Random(3).ints(N + 256, 0, N).toArray();
    double[] out = new double[N];
    longChainThatMayFault(a, order, out);
    System.out.println(Arrays.hashCode(out));
    order[N + 200] = N;
    try {
      longChainThatMayFault(out.clone(), order, out);
    } catch (ArrayIndexOutOfBoundsException e) {
      System.out.println(Arrays.hashCode(out));
    }
  }

  /** Inlined, it would have over half a million instructions. */
  static double[] treeOfCalls(double[] a) {
    double[] out = new double[N];
    for (int i = 0; i < N; i++) {
      out[i] = level5(a[i], i) + level3(weight, 3);
    }
    return out;
  }

  private static double level5(double x, int i) {
    return level4(level4(level4(level4(level4(level4(x, i), i), i + 1), i), i + 2), i);
  }

  private static double level4(double x, int i) {
    return level3(level3(level3(level3(level3(level3(x, i), i), i + 3), i), i + 4), i);
  }

  private static double level3(double x, int i) {
    return level2(level2(level2(level2(level2(level2(x, i), i), i + 5), i), i + 6), i);
  }

  private static double level2(double x, int i) {
    return level1(level1(level1(level1(level1(level1(x, i), i), i + 7), i), i + 8), i);
  }

  private static double level1(double x, int i) {
    return fold(fold(fold(fold(fold(fold(fold(fold(x, i), i), i + 9), i), i + 10), i), i), i);
  }

  private static double fold(double x, int i) {
    double y = x * 1.875 + weight * (i & 7) / 64;
    return y < 1 ? y : y < 2 ? 2 - y : Math.sqrt(y) - 1;
  }

  /** It has hundreds of stores to one array, and a sum of hundreds of terms. */
  static long manyAccesses(int[] blocks, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) {
      sum = mix64(blocks, mix64(blocks, sum, 128 * i), 128 * i + 64);
    }
    return sum + Arrays.hashCode(blocks);
  }

  private static long mix64(int[] a, long sum, int at) {
    return mix16(a, mix16(a, mix16(a, mix16(a, sum, at), at + 16), at + 32), at + 48);
  }

  private static long mix16(int[] a, long sum, int at) {
    return mix4(a, mix4(a, mix4(a, mix4(a, sum, at), at + 4), at + 8), at + 12);
  }

  private static long mix4(int[] a, long sum, int at) {
    return mix(a, mix(a, mix(a, mix(a, sum, at, at + 1), at + 1, at + 2), at + 2, at), at + 3, at);
  }

  private static long mix(int[] a, long sum, int at, int other) {
    a[at] += Integer.rotateLeft(a[other], 7) * 31;
    a[other] ^= a[at] >>> 3;
    return sum + a[at] - a[other] + (a[at] >> 5) + (a[other] & a[at]);
  }

  /** Its value is a thousand operations deep, and every load needs a check. */
  static void longChainThatMayFault(double[] a, int[] order, double[] out) {
    for (int i = 0; i < N; i++) {
      double x = gather64(a, order, gather64(a, order, 1, i), i + 64);
      out[i] = gather64(a, order, gather64(a, order, x, i + 128), i + 192);
    }
  }

  private static double gather64(double[] a, int[] o, double x, int at) {
    double y = gather16(a, o, gather16(a, o, x, at), at + 16);
    return gather16(a, o, gather16(a, o, y, at + 32), at + 48);
  }

  private static double gather16(double[] a, int[] o, double x, int at) {
    double y = gather4(a, o, gather4(a, o, x, at), at + 4);
    return gather4(a, o, gather4(a, o, y, at + 8), at + 12);
  }

  private static double gather4(double[] a, int[] o, double x, int at) {
    return gather(a, o, gather(a, o, gather(a, o, gather(a, o, x, at), at + 1), at + 2), at + 3);
  }

  private static double gather(double[] a, int[] order, double x, int at) {
    return (x * 0.99 + a[order[at]]) / 1.01 - 0.25;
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
