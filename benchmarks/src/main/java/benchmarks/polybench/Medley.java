package benchmarks.polybench;

import benchmarks.workloads.Parallel;
import java.util.function.BiFunction;

/** An edge filter and two dynamic programs. */
final class Medley {
  private Medley() {}

  static void deriche(
      int w, int h, float sharp, float[][] in, float[][] out, float[][] fwd, float[][] back) {
    float e = (float) Math.exp(-sharp);
    float e2 = (float) Math.exp(-2 * sharp);
    float gain = (1 - e) * (1 - e) / (1 + 2 * sharp * e - e2);
    float f0 = gain;
    float f1 = gain * e * (sharp - 1);
    float g1 = gain * e * (sharp + 1);
    float g2 = -gain * e2;
    float d1 = (float) Math.pow(2, -sharp);
    float d2 = -e2;
    for (int i = 0; i < w; i++) {
      float y1 = 0;
      float y2 = 0;
      float x1 = 0;
      for (int j = 0; j < h; j++) {
        fwd[i][j] = f0 * in[i][j] + f1 * x1 + d1 * y1 + d2 * y2;
        x1 = in[i][j];
        y2 = y1;
        y1 = fwd[i][j];
      }
    }
    for (int i = 0; i < w; i++) {
      float y1 = 0;
      float y2 = 0;
      float x1 = 0;
      float x2 = 0;
      for (int j = h - 1; j >= 0; j--) {
        back[i][j] = g1 * x1 + g2 * x2 + d1 * y1 + d2 * y2;
        x2 = x1;
        x1 = in[i][j];
        y2 = y1;
        y1 = back[i][j];
      }
    }
    for (int i = 0; i < w; i++) {
      for (int j = 0; j < h; j++) {
        out[i][j] = fwd[i][j] + back[i][j];
      }
    }
    for (int j = 0; j < h; j++) {
      float y1 = 0;
      float y2 = 0;
      float x1 = 0;
      for (int i = 0; i < w; i++) {
        fwd[i][j] = f0 * out[i][j] + f1 * x1 + d1 * y1 + d2 * y2;
        x1 = out[i][j];
        y2 = y1;
        y1 = fwd[i][j];
      }
    }
    for (int j = 0; j < h; j++) {
      float y1 = 0;
      float y2 = 0;
      float x1 = 0;
      float x2 = 0;
      for (int i = w - 1; i >= 0; i--) {
        back[i][j] = g1 * x1 + g2 * x2 + d1 * y1 + d2 * y2;
        x2 = x1;
        x1 = out[i][j];
        y2 = y1;
        y1 = back[i][j];
      }
    }
    for (int i = 0; i < w; i++) {
      for (int j = 0; j < h; j++) {
        out[i][j] = fwd[i][j] + back[i][j];
      }
    }
  }

  /** Filters the columns a row at a time, so that it never walks down one. */
  static void dericheByHand(
      int w, int h, float sharp, float[][] in, float[][] out, float[][] fwd, float[][] back) {
    float e = (float) Math.exp(-sharp);
    float e2 = (float) Math.exp(-2 * sharp);
    float gain = (1 - e) * (1 - e) / (1 + 2 * sharp * e - e2);
    float d1 = (float) Math.pow(2, -sharp);
    Filter causal = new Filter(gain, gain * e * (sharp - 1), d1, -e2);
    Filter anticausal = new Filter(gain * e * (sharp + 1), -gain * e2, d1, -e2);
    Parallel.each(
        0,
        w,
        i -> {
          float[] row = in[i];
          for (int j = 0; j < h; j++) {
            fwd[i][j] = causal.of(row[j], at(row, j - 1), at(fwd[i], j - 1), at(fwd[i], j - 2));
          }
          for (int j = h - 1; j >= 0; j--) {
            back[i][j] =
                anticausal.of(
                    at(row, j + 1), at(row, j + 2), at(back[i], j + 1), at(back[i], j + 2));
            out[i][j] = fwd[i][j] + back[i][j];
          }
        });
    float[] zeros = new float[h];
    BiFunction<float[][], Integer, float[]> row = (rows, i) -> i < 0 || i >= w ? zeros : rows[i];
    Parallel.bands(
        0,
        h,
        (from, to) -> {
          for (int i = 0; i < w; i++) {
            causal.across(
                fwd[i],
                out[i],
                row.apply(out, i - 1),
                row.apply(fwd, i - 1),
                row.apply(fwd, i - 2),
                from,
                to);
          }
          for (int i = w - 1; i >= 0; i--) {
            anticausal.across(
                back[i],
                row.apply(out, i + 1),
                row.apply(out, i + 2),
                row.apply(back, i + 1),
                row.apply(back, i + 2),
                from,
                to);
          }
        });
    Parallel.each(
        0,
        w,
        i -> {
          for (int j = 0; j < h; j++) {
            out[i][j] = fwd[i][j] + back[i][j];
          }
        });
  }

  /** The weights of two inputs and of the two outputs before. */
  private record Filter(float near, float far, float last, float beforeLast) {
    float of(float x1, float x2, float y1, float y2) {
      return near * x1 + far * x2 + last * y1 + beforeLast * y2;
    }

    void across(float[] y, float[] x1, float[] x2, float[] y1, float[] y2, int from, int to) {
      for (int j = from; j < to; j++) {
        y[j] = of(x1[j], x2[j], y1[j], y2[j]);
      }
    }
  }

  private static float at(float[] row, int index) {
    return index < 0 || index >= row.length ? 0 : row[index];
  }

  static void floyd(int n, int[][] d) {
    for (int k = 0; k < n; k++) {
      for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
          d[i][j] = Math.min(d[i][j], d[i][k] + d[k][j]);
        }
      }
    }
  }

  static void floydByHand(int n, int[][] d) {
    for (int via = 0; via < n; via++) {
      int k = via;
      int[] onward = d[k].clone();
      Parallel.each(
          0,
          n,
          i -> {
            int[] row = d[i];
            int first = row[k];
            for (int j = 0; j < n; j++) {
              row[j] = Math.min(row[j], first + onward[j]);
            }
          });
    }
  }

  static void nussinov(int n, byte[] bases, int[][] best) {
    for (int i = n - 1; i >= 0; i--) {
      for (int j = i + 1; j < n; j++) {
        if (j - 1 >= 0) {
          best[i][j] = Math.max(best[i][j], best[i][j - 1]);
        }
        if (i + 1 < n) {
          best[i][j] = Math.max(best[i][j], best[i + 1][j]);
        }
        if (j - 1 >= 0 && i + 1 < n) {
          int pair = i < j - 1 && bases[i] + bases[j] == 3 ? 1 : 0;
          best[i][j] = Math.max(best[i][j], best[i + 1][j - 1] + pair);
        }
        for (int k = i + 1; k < j; k++) {
          best[i][j] = Math.max(best[i][j], best[i][k] + best[k + 1][j]);
        }
      }
    }
  }

  /** Goes diagonal by diagonal, and keeps a transposed copy. The table must start as zeros. */
  static void nussinovByHand(int n, byte[] bases, int[][] best) {
    int[][] columns = new int[n][n];
    for (int distance = 1; distance < n; distance++) {
      int span = distance;
      Parallel.each(
          0,
          n - span,
          i -> {
            int j = i + span;
            int pair = span > 1 && bases[i] + bases[j] == 3 ? 1 : 0;
            int most = best[i + 1][j - 1] + pair;
            int[] row = best[i];
            int[] column = columns[j];
            for (int k = i; k < j; k++) {
              most = Math.max(most, row[k] + column[k + 1]);
            }
            row[j] = most;
            column[i] = most;
          });
    }
  }
}
