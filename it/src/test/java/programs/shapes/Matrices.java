package programs.shapes;

import java.util.Arrays;

/** Arrays of rows, and arrays that iterations share. */
public final class Matrices {
  private Matrices() {}

  public static int transposedInPlace() {
    int n = 1024;
    int[] x = new int[n * n];
    x[5] = 1;
    for (int r = 0; r < n; r++) { // expect launch
      for (int c = r + 1; c < n; c++) {
        int upper = x[r * n + c];
        x[r * n + c] = x[c * n + r] + r;
        x[c * n + r] = upper;
      }
    }
    return Arrays.hashCode(x);
  }

  public static void cubeStencil(float[][][] in, float[][][] out, int n) {
    for (int z = 1; z < n - 1; z++) { // expect launch
      for (int y = 1; y < n - 1; y++) {
        for (int x = 1; x < n - 1; x++) {
          out[z][y][x] = in[z - 1][y][x] + in[z][y + 1][x] + in[z][y][x - 1];
        }
      }
    }
  }

  public static void raggedRows(double[][] m) {
    Arrays.setAll(m, i -> Arrays.copyOf(m[i], i));
    for (double[] row : m) { // expect launch
      for (int j = 0; j < row.length; j++) {
        row[j] *= j;
      }
    }
  }

  public static void missingRows(double[][] m) {
    m[3] = null;
    for (double[] row : m) { // expect launch
      if (row != null) {
        row[1] = row[0];
      }
    }
  }

  public static void pivotRowOfTheSameMatrix(double[][] m) {
    double[] pivot = m[0];
    for (int i = 1; i < m.length; i++) { // expect launch
      double factor = m[i][0] / pivot[0];
      for (int j = 0; j < pivot.length; j++) {
        m[i][j] -= factor * pivot[j];
      }
    }
  }

  public static void rowTwice(double[][] m) {
    m[4] = m[5];
    for (int i = 0; i < m.length; i++) { // expect shared-rows
      m[i][0] += i;
    }
  }

  public static void rowsByIndex(float[][] table, int[] which, float[][] out) {
    for (int i = 0; i < out.length; i++) { // expect launch
      float[] row = table[which[i]];
      for (int j = 0; j < row.length; j++) {
        out[i][j] = row[j];
      }
    }
  }

  public static void normaliseRows(double[][] m) {
    for (double[] row : m) { // expect launch
      double sum = 0;
      for (double value : row) {
        sum += value * value;
      }
      for (int j = 0; j < row.length; j++) {
        row[j] /= Math.sqrt(sum);
      }
    }
  }

  public static void longRows(float[] a, float[] x, float[] y, int[] nearest) {
    for (int i = 0; i < 45; i++) { // expect launch
      float sum = y[i];
      float least = 9;
      int at = -1;
      for (int j = 0; j < x.length - 51; j++) {
        float product = a[i + j] * x[j];
        sum += product;
        if (product < least) {
          least = product;
          at = j;
        }
      }
      y[i] = sum;
      nearest[i] += at;
    }
  }

  public static void prefixSumsOfRows(int[][] m) {
    for (int[] row : m) { // expect launch
      for (int j = 1; j < row.length; j++) {
        row[j] += row[j - 1];
      }
    }
  }

  public static void columnSums(double[][] m, double[] sums) {
    for (double[] row : m) { // expect launch
      for (int j = 0; j < row.length; j++) {
        sums[j] += row[j];
      }
    }
  }

  public static void transposeInPlace(float[] m, int n) {
    for (int i = 0; i < n; i++) { // expect launch
      for (int j = i + 1; j < n; j++) {
        float swap = m[i * n + j];
        m[i * n + j] = m[j * n + i];
        m[j * n + i] = swap;
      }
    }
  }

  public static void blockedProduct(double[] a, double[] b, double[] c, int n) {
    for (int top = 0; top < n; top += 7) { // expect launch
      for (int deep = 0; deep < n; deep += 7) {
        for (int left = 0; left < n; left += 7) {
          addBlock(a, b, c, n, new int[] {top, deep, left});
        }
      }
    }
  }

  private static void addBlock(double[] a, double[] b, double[] c, int n, int[] corner) {
    for (int i = corner[0]; i < Math.min(corner[0] + 7, n); i++) {
      for (int k = corner[1]; k < Math.min(corner[1] + 7, n); k++) {
        for (int j = corner[2]; j < Math.min(corner[2] + 7, n); j++) {
          c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
      }
    }
  }

  public static void shortestPaths(int[][] d, int n) {
    for (int k = 0; k < n; k++) { // expect launch
      for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
          d[i][j] = Math.min(d[i][j], d[i][k] + d[k][j]);
        }
      }
    }
  }

  public static void copiesRows(float[] in, float[] out, int n) {
    for (int y = 0; y < n; y++) { // expect launch
      System.arraycopy(in, y * n, out, (n - 1 - y) * n + 1, n - 2);
    }
  }

  public static void shiftsRowsLeft(int[][] m, int n) {
    for (int[] row : m) { // expect launch
      System.arraycopy(row, 1, row, 0, n - 1);
    }
  }

  public static void shiftsRowsRight(int[][] m, int n) {
    for (int[] row : m) { // expect call
      System.arraycopy(row, 0, row, 1, n - 1);
    }
  }

  public static void sharedVector(float[] in, float[] out, float[] v) {
    for (int i = 0; i + 1 < in.length; i += 2) { // expect launch
      v[0] = in[i];
      v[1] = in[i + 1];
      out[i] = v[0] * v[1];
    }
  }

  public static void fillsScratch(int[][] m, int[] out, int n) {
    int[] counts = new int[n];
    for (int i = 0; i < n; i++) { // expect launch
      Arrays.fill(counts, 0);
      for (int value : m[i]) {
        counts[value]++;
      }
      out[i] = counts[3] - counts[i];
    }
  }

  public static void scratchThatLingers(int[][] m, int[] scratch, int[] out) {
    for (int i = 0; i < m.length; i++) { // expect dependence
      scratch[0] = m[i][0];
      scratch[1 + m[i][1]] = i;
      out[i] = scratch[0] + scratch[5];
    }
  }

  public static void medianOfNine(int[] in, int[] out) {
    int[] window = new int[9];
    for (int i = 0; i + 9 <= in.length; i++) { // expect launch
      for (int k = 0; k < 9; k++) {
        window[k] = in[i + k];
      }
      for (int k = 1; k < 9; k++) {
        int value = window[k];
        int at = k;
        for (; at > 0 && window[at - 1] > value; at--) {
          window[at] = window[at - 1];
        }
        window[at] = value;
      }
      out[i] = window[4];
    }
  }

  public static void permutesEachRow(float[] x, int n) {
    int[] order = new int[n];
    Arrays.setAll(order, i -> 7 * i % n);
    float[] line = new float[n];
    for (int row = 0; row < n; row++) { // expect launch
      for (int i = 0; i < n; i++) {
        line[i] = x[row * n + order[i]];
      }
      System.arraycopy(line, 0, x, row * n, n);
    }
  }

  public static void permutesIntoTheNextRow(float[] x, int n) {
    int[] order = new int[n];
    Arrays.setAll(order, i -> n - i);
    float[] line = new float[n];
    for (int row = 0; row < n - 1; row++) { // expect dependence
      float sum = 0;
      for (int i = 0; i < n; i++) {
        sum = sum / 2 + x[row * n + order[i]];
        line[i] = sum;
      }
      System.arraycopy(line, 0, x, row * n, n);
    }
  }

  public static void makesRows(double[][] in, double[][] out) {
    for (int i = 0; i < in.length; i++) { // expect launch
      out[i] = new double[in[i].length];
      for (int j = 0; j < in[i].length; j++) {
        out[i][j] = -in[i][j];
      }
    }
  }

  public static void eitherArray(float[] key, float[] low, float[] high) {
    for (int i = 0; i < key.length; i++) { // expect launch
      float[] target = key[i] < 0 ? low : high;
      target[i] += key[i];
    }
  }
}
