package benchmarks.polybench;

import benchmarks.workloads.Parallel;
import java.util.Arrays;

/** Statistics of the columns of a table. */
final class DataMining {
  private DataMining() {}

  static void correlation(
      int rows, int cols, double[][] x, double[][] out, double[] avg, double[] dev) {
    for (int c = 0; c < cols; c++) {
      avg[c] = 0;
      for (int r = 0; r < rows; r++) {
        avg[c] += x[r][c];
      }
      avg[c] /= rows;
    }
    for (int c = 0; c < cols; c++) {
      dev[c] = 0;
      for (int r = 0; r < rows; r++) {
        dev[c] += (x[r][c] - avg[c]) * (x[r][c] - avg[c]);
      }
      dev[c] = Math.sqrt(dev[c] / rows);
      dev[c] = dev[c] <= 0.1 ? 1 : dev[c];
    }
    for (int r = 0; r < rows; r++) {
      for (int c = 0; c < cols; c++) {
        x[r][c] -= avg[c];
        x[r][c] /= Math.sqrt(rows) * dev[c];
      }
    }
    for (int p = 0; p < cols - 1; p++) {
      out[p][p] = 1;
      for (int q = p + 1; q < cols; q++) {
        out[p][q] = 0;
        for (int r = 0; r < rows; r++) {
          out[p][q] += x[r][p] * x[r][q];
        }
        out[q][p] = out[p][q];
      }
    }
    out[cols - 1][cols - 1] = 1;
  }

  static void correlationByHand(
      int rows, int cols, double[][] x, double[][] out, double[] avg, double[] dev) {
    averages(rows, cols, x, avg);
    Parallel.bands(
        0,
        cols,
        (from, to) -> {
          Arrays.fill(dev, from, to, 0);
          for (double[] row : x) {
            for (int c = from; c < to; c++) {
              dev[c] += (row[c] - avg[c]) * (row[c] - avg[c]);
            }
          }
          for (int c = from; c < to; c++) {
            dev[c] = Math.sqrt(dev[c] / rows);
            dev[c] = dev[c] <= 0.1 ? 1 : dev[c];
          }
        });
    Parallel.each(
        0, rows, r -> Arrays.setAll(x[r], c -> (x[r][c] - avg[c]) / (Math.sqrt(rows) * dev[c])));
    columnProducts(cols, x, out, 1);
    for (int p = 0; p < cols; p++) {
      out[p][p] = 1;
    }
  }

  static void covariance(int rows, int cols, double[][] x, double[][] out, double[] avg) {
    for (int c = 0; c < cols; c++) {
      avg[c] = 0;
      for (int r = 0; r < rows; r++) {
        avg[c] += x[r][c];
      }
      avg[c] /= rows;
    }
    for (int r = 0; r < rows; r++) {
      for (int c = 0; c < cols; c++) {
        x[r][c] -= avg[c];
      }
    }
    for (int p = 0; p < cols; p++) {
      for (int q = p; q < cols; q++) {
        out[p][q] = 0;
        for (int r = 0; r < rows; r++) {
          out[p][q] += x[r][p] * x[r][q];
        }
        out[p][q] /= rows - 1.0;
        out[q][p] = out[p][q];
      }
    }
  }

  static void covarianceByHand(int rows, int cols, double[][] x, double[][] out, double[] avg) {
    averages(rows, cols, x, avg);
    Parallel.each(0, rows, r -> Arrays.setAll(x[r], c -> x[r][c] - avg[c]));
    columnProducts(cols, x, out, rows - 1.0);
  }

  private static void averages(int rows, int cols, double[][] x, double[] avg) {
    Parallel.bands(
        0,
        cols,
        (from, to) -> {
          Arrays.fill(avg, from, to, 0);
          for (double[] row : x) {
            Parallel.addMultiple(avg, 1, row, from, to);
          }
          for (int c = from; c < to; c++) {
            avg[c] /= rows;
          }
        });
  }

  private static void columnProducts(int cols, double[][] x, double[][] out, double divisor) {
    Parallel.each(
        0,
        cols,
        p -> {
          double[] sums = new double[cols];
          for (double[] row : x) {
            Parallel.addMultiple(sums, row[p], row, p, cols);
          }
          for (int q = p; q < cols; q++) {
            out[p][q] = sums[q] / divisor;
            out[q][p] = out[p][q];
          }
        });
  }
}
