package examples;

import java.util.Arrays;
import java.util.SplittableRandom;

/** A product of matrices that are arrays of rows. The rows are packed for the bus. */
public final class NestedMatrixMultiply {
  private NestedMatrixMultiply() {}

  static void multiply(double[][] a, double[][] b, double[][] c) {
    int columns = b[0].length;
    for (int i = 0; i < a.length; i++) {
      for (int j = 0; j < columns; j++) {
        double sum = 0;
        for (int k = 0; k < b.length; k++) {
          sum += a[i][k] * b[k][j];
        }
        c[i][j] = sum;
      }
    }
  }

  private static double[][] matrix(int n, SplittableRandom random) {
    double[][] rows = new double[n][];
    Arrays.setAll(rows, row -> random.doubles(n).toArray());
    return rows;
  }

  public static void main(String[] arguments) {
    int n = Runs.size(arguments, 800);
    SplittableRandom random = new SplittableRandom(1);
    double[][] a = matrix(n, random);
    double[][] b = matrix(n, random);
    double[][] c = new double[n][n];
    Runs.time(() -> multiply(a, b, c));
    Runs.printChecksum((Object) c);
  }
}
