package programs;

import java.util.Arrays;

/** Calls that move tens of megabytes each way, and whose results the host looks at in between. */
public final class LargeSums {
  static void add(long[] x, long[] y) {
    for (int i = y.length - 1; i > 0; i--) {
      y[i] += x[i] * x[i - 1];
    }
  }

  public static void main(String[] args) {
    long[] x = new long[4_200_003];
    long[] y = new long[x.length];
    Arrays.setAll(x, i -> i * 31L);
    for (int call = 0; call < 3; call++) {
      add(x, y);
      System.out.println(java.nio.LongBuffer.wrap(y).hashCode());
    }
  }
}
