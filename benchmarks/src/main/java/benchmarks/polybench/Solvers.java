package benchmarks.polybench;

import benchmarks.workloads.Parallel;

/** Factorisations and solvers. Two are chains of sums, with no parallel version. */
final class Solvers {
  private Solvers() {}

  static void cholesky(int n, double[][] a) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < i; j++) {
        for (int k = 0; k < j; k++) {
          a[i][j] -= a[i][k] * a[j][k];
        }
        a[i][j] /= a[j][j];
      }
      for (int k = 0; k < i; k++) {
        a[i][i] -= a[i][k] * a[i][k];
      }
      a[i][i] = Math.sqrt(a[i][i]);
    }
  }

  /** Goes column by column, since the elements of a column are independent. */
  static void choleskyByHand(int n, double[][] a) {
    for (int column = 0; column < n; column++) {
      int j = column;
      a[j][j] = Math.sqrt(reduced(a[j], a[j], j));
      Parallel.each(j + 1, n, i -> a[i][j] = reduced(a[i], a[j], j) / a[j][j]);
    }
  }

  private static double reduced(double[] row, double[] pivot, int column) {
    double rest = row[column];
    for (int k = 0; k < column; k++) {
      rest -= row[k] * pivot[k];
    }
    return rest;
  }

  static void durbin(int n, double[] r, double[] y) {
    double[] next = new double[n];
    double error = 1;
    double reflection = -r[0];
    y[0] = reflection;
    for (int k = 1; k < n; k++) {
      error *= 1 - reflection * reflection;
      double dot = 0;
      for (int i = 0; i < k; i++) {
        dot += r[k - i - 1] * y[i];
      }
      reflection = -(r[k] + dot) / error;
      for (int i = 0; i < k; i++) {
        next[i] = y[i] + reflection * y[k - i - 1];
      }
      for (int i = 0; i < k; i++) {
        y[i] = next[i];
      }
      y[k] = reflection;
    }
  }

  static void gramschmidt(int m, int n, double[][] a, double[][] r, double[][] q) {
    for (int k = 0; k < n; k++) {
      double squares = 0;
      for (int i = 0; i < m; i++) {
        squares += a[i][k] * a[i][k];
      }
      r[k][k] = Math.sqrt(squares);
      for (int i = 0; i < m; i++) {
        q[i][k] = a[i][k] / r[k][k];
      }
      for (int j = k + 1; j < n; j++) {
        r[k][j] = 0;
        for (int i = 0; i < m; i++) {
          r[k][j] += q[i][k] * a[i][j];
        }
        for (int i = 0; i < m; i++) {
          a[i][j] -= q[i][k] * r[k][j];
        }
      }
    }
  }

  static void gramschmidtByHand(int m, int n, double[][] a, double[][] r, double[][] q) {
    for (int column = 0; column < n; column++) {
      int k = column;
      double squares = 0;
      for (int i = 0; i < m; i++) {
        squares += a[i][k] * a[i][k];
      }
      r[k][k] = Math.sqrt(squares);
      for (int i = 0; i < m; i++) {
        q[i][k] = a[i][k] / r[k][k];
      }
      Parallel.bands(
          k + 1,
          n,
          (from, to) -> {
            double[] sums = new double[n];
            for (int i = 0; i < m; i++) {
              Parallel.addMultiple(sums, q[i][k], a[i], from, to);
            }
            for (int i = 0; i < m; i++) {
              Parallel.addMultiple(a[i], -q[i][k], sums, from, to);
            }
            System.arraycopy(sums, from, r[k], from, to - from);
          });
    }
  }

  static void lu(int n, double[][] a) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < i; j++) {
        for (int k = 0; k < j; k++) {
          a[i][j] -= a[i][k] * a[k][j];
        }
        a[i][j] /= a[j][j];
      }
      for (int j = i; j < n; j++) {
        for (int k = 0; k < i; k++) {
          a[i][j] -= a[i][k] * a[k][j];
        }
      }
    }
  }

  /** Takes each pivot row off all rows below it at once. */
  static void luByHand(int n, double[][] a) {
    for (int pivot = 0; pivot < n; pivot++) {
      int k = pivot;
      Parallel.each(
          k + 1,
          n,
          i -> {
            a[i][k] /= a[k][k];
            Parallel.addMultiple(a[i], -a[i][k], a[k], k + 1, n);
          });
    }
  }

  static void ludcmp(int n, double[][] a, double[] b, double[] x, double[] y) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < i; j++) {
        double rest = a[i][j];
        for (int k = 0; k < j; k++) {
          rest -= a[i][k] * a[k][j];
        }
        a[i][j] = rest / a[j][j];
      }
      for (int j = i; j < n; j++) {
        double rest = a[i][j];
        for (int k = 0; k < i; k++) {
          rest -= a[i][k] * a[k][j];
        }
        a[i][j] = rest;
      }
    }
    for (int i = 0; i < n; i++) {
      double rest = b[i];
      for (int j = 0; j < i; j++) {
        rest -= a[i][j] * y[j];
      }
      y[i] = rest;
    }
    for (int i = n - 1; i >= 0; i--) {
      double rest = y[i];
      for (int j = i + 1; j < n; j++) {
        rest -= a[i][j] * x[j];
      }
      x[i] = rest / a[i][i];
    }
  }

  static void ludcmpByHand(int n, double[][] a, double[] b, double[] x, double[] y) {
    luByHand(n, a);
    for (int i = 0; i < n; i++) {
      double rest = b[i];
      for (int j = 0; j < i; j++) {
        rest -= a[i][j] * y[j];
      }
      y[i] = rest;
    }
    for (int i = n - 1; i >= 0; i--) {
      double rest = y[i];
      for (int j = i + 1; j < n; j++) {
        rest -= a[i][j] * x[j];
      }
      x[i] = rest / a[i][i];
    }
  }

  static void trisolv(int n, double[][] lower, double[] x, double[] b) {
    for (int i = 0; i < n; i++) {
      x[i] = b[i];
      for (int j = 0; j < i; j++) {
        x[i] -= lower[i][j] * x[j];
      }
      x[i] /= lower[i][i];
    }
  }
}
