package benchmarks.polybench;

import benchmarks.workloads.Parallel;
import java.util.function.IntToDoubleFunction;

/** Time steps over grids. Gauss-Seidel updates in place, and has no parallel version. */
final class Stencils {
  private Stencils() {}

  static void adi(int steps, int n, double[][] u, double[][] v, double[][] p, double[][] q) {
    double dx = 1.0 / n;
    double dt = 1.0 / steps;
    double rx = 2 * dt / (dx * dx);
    double ry = dt / (dx * dx);
    double offX = -rx / 2;
    double midX = 1 + rx;
    double offY = -ry / 2;
    double midY = 1 + ry;
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++) {
        v[0][i] = 1;
        p[i][0] = 0;
        q[i][0] = v[0][i];
        for (int j = 1; j < n - 1; j++) {
          p[i][j] = -offX / (offX * p[i][j - 1] + midX);
          q[i][j] =
              (-offY * u[j][i - 1]
                      + (1 + 2 * offY) * u[j][i]
                      - offY * u[j][i + 1]
                      - offX * q[i][j - 1])
                  / (offX * p[i][j - 1] + midX);
        }
        v[n - 1][i] = 1;
        for (int j = n - 2; j >= 1; j--) {
          v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
        }
      }
      for (int i = 1; i < n - 1; i++) {
        u[i][0] = 1;
        p[i][0] = 0;
        q[i][0] = u[i][0];
        for (int j = 1; j < n - 1; j++) {
          p[i][j] = -offY / (offY * p[i][j - 1] + midY);
          q[i][j] =
              (-offX * v[i - 1][j]
                      + (1 + 2 * offX) * v[i][j]
                      - offX * v[i + 1][j]
                      - offY * q[i][j - 1])
                  / (offY * p[i][j - 1] + midY);
        }
        u[i][n - 1] = 1;
        for (int j = n - 2; j >= 1; j--) {
          u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
        }
      }
    }
  }

  static void adiByHand(int steps, int n, double[][] u, double[][] v, double[][] p, double[][] q) {
    double dx = 1.0 / n;
    double dt = 1.0 / steps;
    double rx = 2 * dt / (dx * dx);
    double ry = dt / (dx * dx);
    for (int t = 0; t < steps; t++) {
      Parallel.each(
          1,
          n - 1,
          i -> {
            eliminate(p[i], q[i], rx, -ry / 2, j -> u[j][i - 1], j -> u[j][i], j -> u[j][i + 1]);
            v[0][i] = 1;
            v[n - 1][i] = 1;
            for (int j = n - 2; j >= 1; j--) {
              v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
            }
          });
      Parallel.each(
          1,
          n - 1,
          i -> {
            eliminate(p[i], q[i], ry, -rx / 2, j -> v[i - 1][j], j -> v[i][j], j -> v[i + 1][j]);
            u[i][0] = 1;
            u[i][n - 1] = 1;
            for (int j = n - 2; j >= 1; j--) {
              u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
            }
          });
    }
  }

  private static void eliminate(
      double[] p,
      double[] q,
      double rate,
      double across,
      IntToDoubleFunction before,
      IntToDoubleFunction line,
      IntToDoubleFunction after) {
    double along = -rate / 2;
    p[0] = 0;
    q[0] = 1;
    for (int j = 1; j < p.length - 1; j++) {
      double pivot = along * p[j - 1] + (1 + rate);
      p[j] = -along / pivot;
      q[j] =
          (-across * before.applyAsDouble(j)
                  + (1 + 2 * across) * line.applyAsDouble(j)
                  - across * after.applyAsDouble(j)
                  - along * q[j - 1])
              / pivot;
    }
  }

  static void fdtd2d(
      int steps, int m, int n, double[][] ex, double[][] ey, double[][] hz, double[] source) {
    for (int t = 0; t < steps; t++) {
      for (int j = 0; j < n; j++) {
        ey[0][j] = source[t];
      }
      for (int i = 1; i < m; i++) {
        for (int j = 0; j < n; j++) {
          ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
        }
      }
      for (int i = 0; i < m; i++) {
        for (int j = 1; j < n; j++) {
          ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
        }
      }
      for (int i = 0; i < m - 1; i++) {
        for (int j = 0; j < n - 1; j++) {
          hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
        }
      }
    }
  }

  static void fdtd2dByHand(
      int steps, int m, int n, double[][] ex, double[][] ey, double[][] hz, double[] source) {
    for (int t = 0; t < steps; t++) {
      for (int j = 0; j < n; j++) {
        ey[0][j] = source[t];
      }
      Parallel.each(
          1,
          m,
          i -> {
            for (int j = 0; j < n; j++) {
              ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
            }
          });

      Parallel.each(
          0,
          m,
          i -> {
            for (int j = 1; j < n; j++) {
              ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
            }
          });

      Parallel.each(
          0,
          m - 1,
          i -> {
            for (int j = 0; j < n - 1; j++) {
              hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
            }
          });
    }
  }

  static void heat3d(int steps, int n, double[][][] a, double[][][] b) {
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++) {
        for (int j = 1; j < n - 1; j++) {
          for (int k = 1; k < n - 1; k++) {
            b[i][j][k] =
                0.125 * (a[i + 1][j][k] - 2 * a[i][j][k] + a[i - 1][j][k])
                    + 0.125 * (a[i][j + 1][k] - 2 * a[i][j][k] + a[i][j - 1][k])
                    + 0.125 * (a[i][j][k + 1] - 2 * a[i][j][k] + a[i][j][k - 1])
                    + a[i][j][k];
          }
        }
      }
      for (int i = 1; i < n - 1; i++) {
        for (int j = 1; j < n - 1; j++) {
          for (int k = 1; k < n - 1; k++) {
            a[i][j][k] =
                0.125 * (b[i + 1][j][k] - 2 * b[i][j][k] + b[i - 1][j][k])
                    + 0.125 * (b[i][j + 1][k] - 2 * b[i][j][k] + b[i][j - 1][k])
                    + 0.125 * (b[i][j][k + 1] - 2 * b[i][j][k] + b[i][j][k - 1])
                    + b[i][j][k];
          }
        }
      }
    }
  }

  static void heat3dByHand(int steps, int n, double[][][] a, double[][][] b) {
    for (int t = 0; t < steps; t++) {
      Parallel.each(
          1,
          n - 1,
          i -> {
            for (int j = 1; j < n - 1; j++) {
              for (int k = 1; k < n - 1; k++) {
                b[i][j][k] =
                    0.125 * (a[i + 1][j][k] - 2 * a[i][j][k] + a[i - 1][j][k])
                        + 0.125 * (a[i][j + 1][k] - 2 * a[i][j][k] + a[i][j - 1][k])
                        + 0.125 * (a[i][j][k + 1] - 2 * a[i][j][k] + a[i][j][k - 1])
                        + a[i][j][k];
              }
            }
          });

      Parallel.each(
          1,
          n - 1,
          i -> {
            for (int j = 1; j < n - 1; j++) {
              for (int k = 1; k < n - 1; k++) {
                a[i][j][k] =
                    0.125 * (b[i + 1][j][k] - 2 * b[i][j][k] + b[i - 1][j][k])
                        + 0.125 * (b[i][j + 1][k] - 2 * b[i][j][k] + b[i][j - 1][k])
                        + 0.125 * (b[i][j][k + 1] - 2 * b[i][j][k] + b[i][j][k - 1])
                        + b[i][j][k];
              }
            }
          });
    }
  }

  static void jacobi1d(int steps, int n, double[] a, double[] b) {
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++) {
        b[i] = (a[i - 1] + a[i] + a[i + 1]) * (1.0 / 3);
      }
      for (int i = 1; i < n - 1; i++) {
        a[i] = (b[i - 1] + b[i] + b[i + 1]) * (1.0 / 3);
      }
    }
  }

  static void jacobi1dByHand(int steps, int n, double[] a, double[] b) {
    for (int t = 0; t < steps; t++) {
      Parallel.bands(1, n - 1, (from, to) -> average(a, b, from, to));
      Parallel.bands(1, n - 1, (from, to) -> average(b, a, from, to));
    }
  }

  private static void average(double[] in, double[] out, int from, int to) {
    for (int i = from; i < to; i++) {
      out[i] = (in[i - 1] + in[i] + in[i + 1]) * (1.0 / 3);
    }
  }

  static void jacobi2d(int steps, int n, double[][] a, double[][] b) {
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++) {
        for (int j = 1; j < n - 1; j++) {
          b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
        }
      }
      for (int i = 1; i < n - 1; i++) {
        for (int j = 1; j < n - 1; j++) {
          a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j] + b[i - 1][j]);
        }
      }
    }
  }

  static void jacobi2dByHand(int steps, int n, double[][] a, double[][] b) {
    for (int t = 0; t < steps; t++) {
      Parallel.each(
          1,
          n - 1,
          i -> {
            for (int j = 1; j < n - 1; j++) {
              b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
            }
          });

      Parallel.each(
          1,
          n - 1,
          i -> {
            for (int j = 1; j < n - 1; j++) {
              a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j] + b[i - 1][j]);
            }
          });
    }
  }

  static void seidel2d(int steps, int n, double[][] a) {
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++) {
        for (int j = 1; j < n - 1; j++) {
          a[i][j] =
              (a[i - 1][j - 1]
                      + a[i - 1][j]
                      + a[i - 1][j + 1]
                      + a[i][j - 1]
                      + a[i][j]
                      + a[i][j + 1]
                      + a[i + 1][j - 1]
                      + a[i + 1][j]
                      + a[i + 1][j + 1])
                  / 9;
        }
      }
    }
  }
}
