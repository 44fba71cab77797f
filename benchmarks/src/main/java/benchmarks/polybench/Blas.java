package benchmarks.polybench;

import benchmarks.workloads.Parallel;
import java.util.Arrays;

/** Routines of BLAS. */
final class Blas {
  private Blas() {}

  static void gemm(
      int m, int n, int depth, double s, double t, double[][] c, double[][] a, double[][] b) {
    for (int i = 0; i < m; i++) {
      for (int j = 0; j < n; j++) {
        c[i][j] *= t;
      }
      for (int k = 0; k < depth; k++) {
        for (int j = 0; j < n; j++) {
          c[i][j] += s * a[i][k] * b[k][j];
        }
      }
    }
  }

  static void gemmByHand(
      int m, int n, int depth, double s, double t, double[][] c, double[][] a, double[][] b) {
    Parallel.each(0, m, i -> Arrays.setAll(c[i], j -> c[i][j] * t));
    Parallel.addProduct(c, s, a, b);
  }

  static void gemver(
      int n,
      double s,
      double t,
      double[][] a,
      double[] p,
      double[] q,
      double[] u,
      double[] v,
      double[] w,
      double[] x,
      double[] y,
      double[] z) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        a[i][j] = a[i][j] + p[i] * q[j] + u[i] * v[j];
      }
    }
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        x[i] += t * a[j][i] * y[j];
      }
    }
    for (int i = 0; i < n; i++) {
      x[i] += z[i];
    }
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        w[i] += s * a[i][j] * x[j];
      }
    }
  }

  static void gemverByHand(
      int n,
      double s,
      double t,
      double[][] a,
      double[] p,
      double[] q,
      double[] u,
      double[] v,
      double[] w,
      double[] x,
      double[] y,
      double[] z) {
    Parallel.each(
        0,
        n,
        i -> {
          double[] row = a[i];
          Parallel.addMultiple(row, p[i], q, 0, n);
          Parallel.addMultiple(row, u[i], v, 0, n);
        });
    Parallel.bands(
        0,
        n,
        (from, to) -> {
          for (int j = 0; j < n; j++) {
            double[] row = a[j];
            double factor = y[j];
            for (int i = from; i < to; i++) {
              x[i] += t * row[i] * factor;
            }
          }
          Parallel.addMultiple(x, 1, z, from, to);
        });
    Parallel.each(
        0,
        n,
        i -> {
          double sum = w[i];
          for (int j = 0; j < n; j++) {
            sum += s * a[i][j] * x[j];
          }
          w[i] = sum;
        });
  }

  static void gesummv(
      int n, double s, double t, double[][] a, double[][] b, double[] ax, double[] x, double[] y) {
    for (int i = 0; i < n; i++) {
      ax[i] = 0;
      y[i] = 0;
      for (int j = 0; j < n; j++) {
        ax[i] += a[i][j] * x[j];
        y[i] += b[i][j] * x[j];
      }
      y[i] = s * ax[i] + t * y[i];
    }
  }

  static void gesummvByHand(
      int n, double s, double t, double[][] a, double[][] b, double[] ax, double[] x, double[] y) {
    Parallel.each(
        0,
        n,
        i -> {
          ax[i] = Rows.dot(0, a[i], x);
          y[i] = s * ax[i] + t * Rows.dot(0, b[i], x);
        });
  }

  static void symm(int m, int n, double s, double t, double[][] c, double[][] a, double[][] b) {
    for (int i = 0; i < m; i++) {
      for (int j = 0; j < n; j++) {
        double below = 0;
        for (int k = 0; k < i; k++) {
          c[k][j] += s * b[i][j] * a[i][k];
          below += b[k][j] * a[i][k];
        }
        c[i][j] = t * c[i][j] + s * b[i][j] * a[i][i] + s * below;
      }
    }
  }

  /** Each row gathers what the plain loops scatter to it. */
  static void symmByHand(
      int m, int n, double s, double t, double[][] c, double[][] a, double[][] b) {
    Parallel.each(
        0,
        m,
        i -> {
          double[] row = c[i];
          double[] below = new double[n];
          for (int k = 0; k < i; k++) {
            Parallel.addMultiple(below, a[i][k], b[k], 0, n);
          }
          Arrays.setAll(row, j -> t * row[j] + s * b[i][j] * a[i][i] + s * below[j]);
          for (int later = i + 1; later < m; later++) {
            double[] terms = b[later];
            double factor = a[later][i];
            for (int j = 0; j < n; j++) {
              row[j] += s * terms[j] * factor;
            }
          }
        });
  }

  static void syr2k(
      int n, int depth, double s, double t, double[][] c, double[][] a, double[][] b) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        c[i][j] *= t;
      }
      for (int k = 0; k < depth; k++) {
        for (int j = 0; j <= i; j++) {
          c[i][j] += a[j][k] * s * b[i][k] + b[j][k] * s * a[i][k];
        }
      }
    }
  }

  static void syr2kByHand(
      int n, int depth, double s, double t, double[][] c, double[][] a, double[][] b) {
    double[][] aColumns = Rows.transposed(a);
    double[][] bColumns = Rows.transposed(b);
    Parallel.each(
        0,
        n,
        i -> {
          double[] row = c[i];
          for (int j = 0; j <= i; j++) {
            row[j] *= t;
          }
          for (int k = 0; k < depth; k++) {
            double[] left = aColumns[k];
            double[] right = bColumns[k];
            double ofA = a[i][k];
            double ofB = b[i][k];
            for (int j = 0; j <= i; j++) {
              row[j] += left[j] * s * ofB + right[j] * s * ofA;
            }
          }
        });
  }

  static void syrk(int n, int depth, double s, double t, double[][] c, double[][] a) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        c[i][j] *= t;
      }
      for (int k = 0; k < depth; k++) {
        for (int j = 0; j <= i; j++) {
          c[i][j] += s * a[i][k] * a[j][k];
        }
      }
    }
  }

  static void syrkByHand(int n, int depth, double s, double t, double[][] c, double[][] a) {
    double[][] columns = Rows.transposed(a);
    Parallel.each(
        0,
        n,
        i -> {
          for (int j = 0; j <= i; j++) {
            c[i][j] *= t;
          }
          for (int k = 0; k < depth; k++) {
            Parallel.addMultiple(c[i], s * a[i][k], columns[k], 0, i + 1);
          }
        });
  }

  static void trmm(int m, int n, double s, double[][] a, double[][] b) {
    for (int i = 0; i < m; i++) {
      for (int j = 0; j < n; j++) {
        for (int k = i + 1; k < m; k++) {
          b[i][j] += a[k][i] * b[k][j];
        }
        b[i][j] *= s;
      }
    }
  }

  static void trmmByHand(int m, int n, double s, double[][] a, double[][] b) {
    double[][] before = Arrays.stream(b).map(double[]::clone).toArray(double[][]::new);
    Parallel.each(
        0,
        m,
        i -> {
          for (int k = i + 1; k < m; k++) {
            Parallel.addMultiple(b[i], a[k][i], before[k], 0, n);
          }
          Arrays.setAll(b[i], j -> b[i][j] * s);
        });
  }
}
