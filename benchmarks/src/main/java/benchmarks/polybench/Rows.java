package benchmarks.polybench;

import benchmarks.workloads.Parallel;
import java.util.Arrays;

/** Operations on arrays of rows that several versions by hand share. */
final class Rows {
  private Rows() {}

  static double dot(double start, double[] left, double[] right) {
    double sum = start;
    for (int j = 0; j < left.length; j++) {
      sum += left[j] * right[j];
    }
    return sum;
  }

  /** Adds each row times its weight, in the order of the rows. */
  static void addCombination(double[] sums, double[] weights, double[][] rows) {
    Parallel.bands(
        0,
        sums.length,
        (from, to) -> {
          for (int i = 0; i < rows.length; i++) {
            Parallel.addMultiple(sums, weights[i], rows[i], from, to);
          }
        });
  }

  static double[][] transposed(double[][] rows) {
    double[][] columns = new double[rows[0].length][rows.length];
    Parallel.each(0, columns.length, j -> Arrays.setAll(columns[j], i -> rows[i][j]));
    return columns;
  }
}
