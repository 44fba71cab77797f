package programs;

import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Loops whose feedback once was wrong or could not be read. */
public final class Messages {
  private static final int N = 100;

  private Messages() {}

  static void descending(int n, double[][] p, double[][] q) {
    for (int i = 1; i < n - 1; i++) {
      for (int j = n - 2; j >= 1; j--) {
        p[i][j] = q[i][j];
      }
    }
  }

  static int solved(int n, int step) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
      sum += step;
    }
    return sum;
  }

  static void shift(int n, int k, double[] a) {
    for (int i = 0; i < n; i++) {
      a[i + k] = a[i] * 2;
    }
  }

  static void strided(int rows, int width, int channels, int stride, byte[] a) {
    for (int y = 0; y < rows; y++) {
      for (int x = 0; x < width * channels; x++) {
        a[y * stride + x]++;
      }
    }
  }

  static Object last(double[] a, String[] names) {
    Object name = null;
    for (int i = 0; i < a.length; i++) {
      a[i] = 1;
      name = names;
    }
    return name;
  }

  static void few(double[] a) {
    for (int i = 0; i < N; i++) {
      a[i] = 1;
    }
  }

  static void clamped(int n, int m, int[] a) {
    for (int i = 1; i < n; i++) {
      a[i] = a[i < 3 ? 0 : i > m ? m : i > n - 3 ? (i & 1) == 0 ? n - 1 : n - 2 : i - 1] * a[i];
    }
  }

  static void stream(int n, double[] source, double[] target) {
    IntStream.range(0, n).forEach(i -> target[i] = source[i] * 2);
  }

  static void map(double[] a, DoubleUnaryOperator function) {
    for (int i = 0; i < a.length; i++) {
      a[i] = function.applyAsDouble(a[i]);
    }
  }

  static void nulls(double[] a, boolean[] missing) {
    for (int i = 0; i < a.length; i++) {
      if (missing[i]) {
        a[i] = length(null);
      }
    }
  }

  private static native double clock(double unused);

  private static int length(double[] array) {
    return array.length;
  }

  public static void main(String[] arguments) {
    double[] a = new double[2 * N];
    descending(N, new double[N][N], new double[N][N]);
    shift(1, 1, a);
    shift(N, 1, a);
    clamped(N, N / 2, new int[N]);
    stream(N, a, new double[N]);
    try {
      map(a, Messages::clock);
    } catch (UnsatisfiedLinkError expected) {
      a[0] = 0;
    }
    nulls(a, new boolean[a.length]);
    System.out.println(solved(N, 3));
  }
}
