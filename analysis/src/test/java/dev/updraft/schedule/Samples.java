package dev.updraft.schedule;

/** The loops that the tests of this package schedule. */
final class Samples {
  private Samples() {}

  static void ikj(float[] a, float[] b, float[] c, int n) {
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < n; k++) {
        for (int j = 0; j < n; j++) {
          c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
      }
    }
  }

  static void ijk(float[] a, float[] b, float[] c, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int k = 0; k < n; k++) {
          sum += a[i * n + k] * b[k * n + j];
        }
        c[i * n + j] = sum;
      }
    }
  }

  static long total(int[][] m, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        sum += m[i][j];
      }
    }
    return sum;
  }

  static void matVec(float[] a, float[] x, float[] y) {
    for (int i = 0; i < y.length; i++) {
      float sum = 0;
      for (int j = 0; j < x.length; j++) {
        sum += a[i * x.length + j] * x[j];
      }
      y[i] = sum;
    }
  }

  static void convolve(float[] in, float[] weights, float[] out, int n, int width) {
    for (int y = 0; y < n - width; y++) {
      for (int x = 0; x < n - width; x++) {
        float sum = 0;
        for (int p = 0; p < width; p++) {
          for (int q = 0; q < width; q++) {
            sum += in[(y + p) * n + x + q] * weights[p * width + q];
          }
        }
        out[y * n + x] = sum;
      }
    }
  }

  /** A test must pass the start of {@code i} as well, since the world gives it as a local. */
  static void sweep(float[] a, float[] b, int n) {
    for (int i = 1; i < n - 1; i++) {
      for (int j = 1; j < n - 1; j++) {
        b[i * n + j] =
            a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j] + a[(i + 1) * n + j];
      }
    }
  }

  static void gatheredRows(int[] index, float[] x, float[] y) {
    for (int i = 0; i < y.length; i++) {
      float sum = 0;
      for (int j = 0; j < index.length; j++) {
        sum += x[index[j] + i];
      }
      y[i] = sum;
    }
  }

  static void groupSums(int[] label, float[] data, float[] total, int[] size, int d) {
    for (int group = 0; group < size.length; group++) {
      for (int i = 0; i < label.length; i++) {
        if (label[i] == group) {
          size[group]++;
          for (int j = 0; j < d; j++) {
            total[group * d + j] += data[i * d + j];
          }
        }
      }
    }
  }

  static void nearest(float[] points, float[] centres, int[] label, int count, int d) {
    for (int i = 0; i < label.length; i++) {
      float least = Float.MAX_VALUE;
      for (int c = 0; c < count; c++) {
        float sum = 0;
        for (int j = 0; j < d; j++) {
          sum += Math.abs(points[i * d + j] - centres[c * d + j]);
        }
        if (sum < least) {
          least = sum;
          label[i] = c;
        }
      }
    }
  }

  static void chainedSums(float[] points, float[] centres, int[] label, int count, int d) {
    for (int i = 0; i < label.length; i++) {
      float sum = 0;
      for (int c = 0; c < count; c++) {
        for (int j = 0; j < d; j++) {
          sum += Math.abs(points[i * d + j] - centres[c * d + j]);
        }
      }
      label[i] = (int) sum;
    }
  }

  static void runningMeans(int[] label, float[] data, float[] mean, int[] size, int d) {
    for (int group = 0; group < size.length; group++) {
      for (int i = 0; i < label.length; i++) {
        if (label[i] == group) {
          size[group]++;
          for (int j = 0; j < d; j++) {
            mean[group * d + j] += (data[i * d + j] - mean[group * d + j]) / size[group];
          }
        }
      }
    }
  }

  static void clampedAtTheEdges(float[] in, float[] out, int radius) {
    for (int x = 0; x < out.length; x++) {
      boolean nearEdge = x < radius || x >= out.length - radius;
      float sum = 0;
      for (int k = -radius; k <= radius; k++) {
        sum += nearEdge ? in[Math.max(0, Math.min(out.length - 1, x + k))] : in[x + k];
      }
      out[x] = sum;
    }
  }

  static void sumsOfRoots(float[] in, float[] out) {
    for (int i = 0; i < out.length; i++) {
      float sum = 0;
      for (int j = 0; j < out.length; j++) {
        sum += (float) Math.sqrt(in[i * out.length + j]);
      }
      out[i] = sum;
    }
  }
}
