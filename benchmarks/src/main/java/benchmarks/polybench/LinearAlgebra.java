package benchmarks.polybench;

import benchmarks.workloads.Parallel;
import java.util.Arrays;

/** Chains of products of matrices and vectors. */
final class LinearAlgebra {
  private LinearAlgebra() {}

  static void mm2(
      int m,
      int n,
      int depth,
      int last,
      double s,
      double t,
      double[][] ab,
      double[][] a,
      double[][] b,
      double[][] c,
      double[][] d) {
    for (int i = 0; i < m; i++) {
      for (int j = 0; j < n; j++) {
        ab[i][j] = 0;
        for (int k = 0; k < depth; k++) {
          ab[i][j] += s * a[i][k] * b[k][j];
        }
      }
    }
    for (int i = 0; i < m; i++) {
      for (int j = 0; j < last; j++) {
        d[i][j] *= t;
        for (int k = 0; k < n; k++) {
          d[i][j] += ab[i][k] * c[k][j];
        }
      }
    }
  }

  static void mm2ByHand(
      int m,
      int n,
      int depth,
      int last,
      double s,
      double t,
      double[][] ab,
      double[][] a,
      double[][] b,
      double[][] c,
      double[][] d) {
    product(ab, s, a, b);
    Parallel.each(0, m, i -> Arrays.setAll(d[i], j -> d[i][j] * t));
    Parallel.addProduct(d, 1, ab, c);
  }

  static void mm3(
      int n0,
      int n1,
      int n2,
      int n3,
      int n4,
      double[][] ab,
      double[][] a,
      double[][] b,
      double[][] cd,
      double[][] c,
      double[][] d,
      double[][] out) {
    for (int i = 0; i < n0; i++) {
      for (int j = 0; j < n2; j++) {
        ab[i][j] = 0;
        for (int k = 0; k < n1; k++) {
          ab[i][j] += a[i][k] * b[k][j];
        }
      }
    }
    for (int i = 0; i < n2; i++) {
      for (int j = 0; j < n4; j++) {
        cd[i][j] = 0;
        for (int k = 0; k < n3; k++) {
          cd[i][j] += c[i][k] * d[k][j];
        }
      }
    }
    for (int i = 0; i < n0; i++) {
      for (int j = 0; j < n4; j++) {
        out[i][j] = 0;
        for (int k = 0; k < n2; k++) {
          out[i][j] += ab[i][k] * cd[k][j];
        }
      }
    }
  }

  static void mm3ByHand(
      int n0,
      int n1,
      int n2,
      int n3,
      int n4,
      double[][] ab,
      double[][] a,
      double[][] b,
      double[][] cd,
      double[][] c,
      double[][] d,
      double[][] out) {
    product(ab, 1, a, b);
    product(cd, 1, c, d);
    product(out, 1, ab, cd);
  }

  private static void product(double[][] c, double factor, double[][] a, double[][] b) {
    for (double[] row : c) {
      Arrays.fill(row, 0);
    }
    Parallel.addProduct(c, factor, a, b);
  }

  static void atax(int m, int n, double[][] a, double[] x, double[] y, double[] ax) {
    for (int j = 0; j < n; j++) {
      y[j] = 0;
    }
    for (int i = 0; i < m; i++) {
      ax[i] = 0;
      for (int j = 0; j < n; j++) {
        ax[i] += a[i][j] * x[j];
      }
      for (int j = 0; j < n; j++) {
        y[j] += a[i][j] * ax[i];
      }
    }
  }

  static void ataxByHand(int m, int n, double[][] a, double[] x, double[] y, double[] ax) {
    Parallel.each(0, m, i -> ax[i] = Rows.dot(0, a[i], x));
    Arrays.fill(y, 0);
    Rows.addCombination(y, ax, a);
  }

  static void bicg(
      int m, int n, double[][] a, double[] left, double[] right, double[] p, double[] r) {
    for (int j = 0; j < n; j++) {
      left[j] = 0;
    }
    for (int i = 0; i < m; i++) {
      right[i] = 0;
      for (int j = 0; j < n; j++) {
        left[j] += r[i] * a[i][j];
        right[i] += a[i][j] * p[j];
      }
    }
  }

  static void bicgByHand(
      int m, int n, double[][] a, double[] left, double[] right, double[] p, double[] r) {
    Parallel.each(0, m, i -> right[i] = Rows.dot(0, a[i], p));
    Arrays.fill(left, 0);
    Rows.addCombination(left, r, a);
  }

  static void doitgen(
      int planes, int rows, int n, double[][][] a, double[][] basis, double[] line) {
    for (int z = 0; z < planes; z++) {
      for (int y = 0; y < rows; y++) {
        for (int x = 0; x < n; x++) {
          line[x] = 0;
          for (int k = 0; k < n; k++) {
            line[x] += a[z][y][k] * basis[k][x];
          }
        }
        for (int x = 0; x < n; x++) {
          a[z][y][x] = line[x];
        }
      }
    }
  }

  static void doitgenByHand(
      int planes, int rows, int n, double[][][] a, double[][] basis, double[] line) {
    Parallel.each(
        0,
        planes,
        z -> {
          double[] sums = new double[n];
          for (double[] row : a[z]) {
            Arrays.fill(sums, 0);
            for (int k = 0; k < n; k++) {
              Parallel.addMultiple(sums, row[k], basis[k], 0, n);
            }
            System.arraycopy(sums, 0, row, 0, n);
          }
        });
    System.arraycopy(a[planes - 1][rows - 1], 0, line, 0, n);
  }

  static void mvt(int n, double[] u, double[] v, double[] p, double[] q, double[][] a) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        u[i] += a[i][j] * p[j];
      }
    }
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        v[i] += a[j][i] * q[j];
      }
    }
  }

  static void mvtByHand(int n, double[] u, double[] v, double[] p, double[] q, double[][] a) {
    Parallel.each(0, n, i -> u[i] = Rows.dot(u[i], a[i], p));
    Rows.addCombination(v, q, a);
  }
}
