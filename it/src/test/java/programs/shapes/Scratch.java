package programs.shapes;

/** Nests that work through scratch arrays, or whose subscripts are not affine as they stand. */
public final class Scratch {
  private static double temporary;

  private Scratch() {}

  public static String pointThatEachPixelOverwrites(float[] out, int n) {
    return overwrite(out, n, n) + overwrite(out, n, 0);
  }

  private static String overwrite(float[] out, int height, int width) {
    float[] point = {-1, -2};
    for (int y = 0; y < height; y++) { // expect launch
      out[y] += y;
      for (int x = 0; x < width; x++) {
        point[0] = 0.5f * x - y;
        point[1] = x + 0.25f * y;
        out[height + y * (width - 1) + x / 2] = point[0] * point[1];
      }
    }
    return point[0] + " " + point[1] + " ";
  }

  public static void linesUnderTwoLoops(double[][][] u, double[][][] r, double[] line, int n) {
    for (int k = 0; k < n; k++) { // expect launch
      for (int j = 0; j < n; j++) {
        for (int i = 0; i < n; i++) {
          line[i] = 2 * u[k][j][i];
        }
        double edge = line[0];
        for (int i = 1; i < n - 1; i++) {
          r[k][j][i] = line[i - 1] + line[i + 1] - edge;
        }
      }
    }
  }

  public static double tridiagonalSystems(double[][][] u, double[][] work, int n) {
    for (int k = 0; k < n; k++) { // expect launch
      for (int j = 0; j < n; j++) {
        for (int i = 0; i < n; i++) {
          temporary = u[k][j][i];
          work[0][i] = 4 + temporary * temporary;
        }
        work[1][0] = 1 / work[0][0];
        for (int i = 1; i < n; i++) {
          work[1][i] = 1 / (work[0][i] - work[1][i - 1]);
        }
        for (int i = n - 2; i >= 0; i--) {
          u[k][j][i] -= work[1][i] * u[k][j][i + 1];
        }
      }
    }
    return temporary;
  }

  public static void largeArrayForEachPair(int[] x, int[][] out, int n) {
    for (int i = 0; i < n; i++) { // expect launch
      for (int j = 0; j < i; j++) {
        int[] counts = new int[50 * n];
        for (int value : x) {
          counts[value * i + j] += value;
        }
        out[i][j] = counts[i + j] - counts[x[j] * i];
      }
    }
  }

  public static void lineThatShrinks(int[] line, int[] out, int n) {
    for (int k = 0; k < n; k++) { // expect dependence
      for (int i = k; i < n; i++) {
        line[i] = i * k;
      }
      out[k] = line[n - 1];
    }
  }

  public static int packedPairs(int[] x, int[] packed, int n) {
    int at = 0;
    for (int i = 0; i < n; i++) { // expect launch
      for (int j = i + 1; j < n; j++) {
        packed[at++] = x[i] - x[j];
      }
    }
    return at;
  }

  public static void lowerTriangleByFormula(int[] packed, int n) {
    for (int i = 0; i < n; i++) { // expect launch, up 300, down 300
      for (int j = 0; j <= i; j++) {
        packed[i * (i + 1) / 2 + j] *= i;
      }
    }
  }

  public static void packedRowsThatOverlap(int[] packed, int n) {
    for (int i = 0; i < n; i++) { // expect dependence
      for (int j = 0; j <= i + 1; j++) {
        packed[i * (i + 1) / 2 + j] = i;
      }
    }
  }

  public static void butterflies(int[] data, int n) {
    int length = n / 3;
    for (int base = 0; base < data.length; base += length) { // expect launch
      int[] pair = new int[2];
      for (int half = length >> 1; half > 0; half >>= 1) {
        for (int m = 0; m < half; m++) {
          for (int i = base + m; i < base + length; i += 2 * half) {
            pair[0] = data[i];
            pair[1] = data[i + half];
            data[i] = pair[0] + pair[1];
            data[i + half] = pair[0] - pair[1];
          }
        }
      }
    }
  }

  public static void blocksFromATable(int[] cells) {
    int[] start = {0, 100, 130, 400};
    int[] size = {90, 30, 200, 1};
    for (int b = 0; b < 4; b++) { // expect launch
      for (int i = 0; i < size[b]; i++) {
        cells[start[b] + i] += b;
      }
    }
  }

  public static void limitInADouble(int[] out, int n) {
    for (int k = 0; k < n; k++) { // expect launch
      fill(out, k * n, n);
    }
  }

  private static void fill(int[] out, int from, double count) {
    for (int i = 0; i < count; i++) {
      out[from + i] = i;
    }
  }
}
