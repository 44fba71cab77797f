package programs.shapes;

/** Ways to count. */
public final class Counters {
  private Counters() {}

  public static int bottomTested(float[] a, int n) {
    int i = 0;
    do { // expect launch
      a[i] *= 2;
    } while (++i < n);
    return i;
  }

  public static int countsDownInTheTest(float[] a, int n) {
    int i = n;
    while (i-- > 0) { // expect launch
      a[i] += i;
    }
    return i;
  }

  public static void meetInTheMiddle(int[] a) {
    for (int i = 0, j = a.length - 1; i < j; i++, j--) { // expect launch
      int swap = a[i];
      a[i] = a[j];
      a[j] = swap;
    }
  }

  public static long longCounter(double[] a, int n) {
    long i = 3;
    for (; i <= 5L * n; i += 2) { // expect launch
      a[(int) i] = i;
    }
    return i;
  }

  public static int longLimit(double[] a, int n) {
    int i = 0;
    for (; i < 3L * n; i++) { // expect launch
      a[i] = i;
    }
    return i;
  }

  public static void byteThatWraps(int[] a) {
    for (byte i = 0; i < 200; i++) { // expect not-counted
      a[i] = i;
    }
  }

  public static void symbolicStrides(double[] x, double[] y, int n) {
    int step = n / 8;
    for (int i = 0, from = 1, to = 400; i < n; i++, from += step, to -= step) { // expect launch
      y[to] += 2 * x[from];
    }
  }

  public static void twoLimits(int[] a, int[] b, int n) {
    for (int i = 0; i < a.length && i < 3 * n; i++) { // expect launch
      b[i] = a[i];
    }
  }

  public static void unrolledWithRemainder(float[] a, int n) {
    int end = n * 5 + 3;
    int i = 0;
    for (; i < (end & ~3); i += 4) { // expect launch
      a[i] += 1;
      a[i + 1] += 2;
      a[i + 2] += 3;
      a[i + 3] += 4;
    }
    for (; i < end; i++) { // expect launch
      a[i] = 0;
    }
  }

  public static void limitInAnArray(int[] size, float[] a) {
    for (int i = 0; i < size[0] + 9; i++) { // expect launch
      a[i] = size[1];
    }
  }

  public static void previousIndex(float[] x, float[] out, int n) {
    for (int i = 0, j = n - 1; i < n; j = i++) { // expect launch
      out[i] = x[i] - x[j];
    }
  }

  public static int slidingWindow(byte[] in, int[] out) {
    int middle = -7;
    int right = in[0];
    for (int i = 0; i + 1 < in.length; i++) { // expect launch
      int left = middle;
      middle = right;
      right = in[i + 1] * 2;
      out[i] = left - 3 * middle + right;
    }
    return middle;
  }

  public static void slidingWindowInPlace(int[] a) {
    int previous = 0;
    for (int i = 0; i < a.length; i++) { // expect launch
      int own = a[i];
      a[i] -= previous;
      previous = own;
    }
  }

  public static int indexThroughInnerLoops(byte[] in, int[] out, int n) {
    int at = 7;
    for (int y = 0; y < n / 2; y++) { // expect launch
      for (int x = 0; x < n; x++) {
        out[y * n + x] = in[at++];
      }
      at += 3;
    }
    return at;
  }

  public static void packedTriangle(double[][] m, double[] packed) {
    int at = 0;
    for (int i = 0; i < m.length; i++) { // expect launch
      for (int j = 0; j <= i; j++) {
        packed[at++] = m[i][j];
      }
    }
  }

  public static void shortCounter(int[] a) {
    for (short i = 0; i < a.length; i++) { // expect launch
      a[i] = i;
    }
  }

  public static void butterflies(float[] re, int n) {
    for (int half = 1; half < 16; half *= 2) { // expect not-counted
      for (int start = 0; start < 16 * n; start += 2 * half) { // expect launch
        for (int k = start; k < start + half; k++) {
          float other = re[k + half];
          re[k + half] = re[k] - other;
          re[k] += other;
        }
      }
    }
  }

  public static void redBlack(double[][] u) {
    for (int i = 1; i < u.length - 1; i++) { // expect launch
      for (int j = 1 + (i & 1); j < u[i].length - 1; j += 2) {
        u[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;
      }
    }
  }

  public static void wrapsAround(int[] in, int[] out, int n) {
    for (int y = 0; y < n; y++) { // expect launch
      for (int x = 0; x < n; x++) {
        out[y * n + (x + 5) % n] = in[(y + n - 1) % n * n + x] + in[y * n + (x + 1) % n];
      }
    }
  }

  public static int compaction(int[] in, int[] out) {
    int kept = 0;
    for (int value : in) { // expect launch
      if (value > 9) {
        out[kept++] = value;
      }
    }
    return kept;
  }

  public static int searchThatFails(int[] a) {
    for (int i = 0; i < a.length; i++) { // expect launch
      if (a[i] < 0) {
        return i;
      }
      a[i]++;
    }
    return -1;
  }

  public static int searchThatSucceeds(int[] a) {
    for (int i = 0; i < a.length; i++) { // expect early-exit
      if (a[i] == 7) {
        return i;
      }
      a[i]++;
    }
    return -1;
  }

  public static void binarySearches(int[] keys, int[] out) {
    for (int i = 0; i < out.length; i++) { // expect launch
      int low = 0;
      int high = keys.length;
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (keys[middle] < out[i]) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      out[i] = low;
    }
  }

  public static void labelledJumps(int[][] m, int[] out) {
    rows:
    for (int i = 0; i < m.length; i++) { // expect launch
      for (int j = 0; j < m[i].length; j++) {
        if (m[i][j] == 3) {
          out[i] = j;
          continue rows;
        }
      }
      out[i] = -1;
    }
  }
}
