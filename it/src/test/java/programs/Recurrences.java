package programs;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Loops that carry a value, and run in parallel all the same. */
public final class Recurrences {
  private static final float[] AWKWARD = {Float.NaN, 0f, -0f, 1, -1, Float.NEGATIVE_INFINITY};

  private Recurrences() {}

  static float[] range(float[] values, float min, float max) {
    for (float value : values) {
      if (value < min) {
        min = value;
      } else if (value > max) {
        max = value;
      }
    }
    return new float[] {min, max};
  }

  static int[] rangeOfRows(int[][] rows, int min, int max) {
    int row = -1;
    for (int i = 0; i < rows.length; i++) {
      for (int j = 0; j < rows[i].length; j++) {
        int value = rows[i][j];
        if (value >= max) {
          max = value;
        } else if (value != 0 && value < min) {
          min = value;
          row = i;
        }
      }
    }
    return new int[] {min, max, row};
  }

  static float[] bestOfPairs(float[] values, float best) {
    int at = -1;
    for (int i = 0; i < values.length - 1; i += 2) {
      if (values[i] > best) {
        best = values[i];
        at = i;
      }
      if (i % 3 != 0 && values[i + 1] > best) {
        best = values[i + 1];
        at = i + 1;
      }
    }
    return new float[] {best, at};
  }

  static float greatest(float[] values, float most) {
    for (float value : values) {
      most = larger(most, value);
    }
    return most;
  }

  private static float larger(float a, float b) {
    if (a != a || b != b) {
      return Float.NaN;
    }
    if (a == b) {
      return Float.floatToRawIntBits(b) == 0 ? b : a;
    }
    return a < b ? b : a;
  }

  static double rotate(double[] diagonal, double[][] u, double f) {
    for (int j = 0; j < diagonal.length - 1; j++) {
      double scale = 1;
      while (scale < Math.abs(f)) {
        scale *= 2;
      }
      double r = scale * Math.sqrt(f / scale * f / scale + diagonal[j] * diagonal[j]);
      if (diagonal[j] == 0) {
        break;
      }
      double c = f / r;
      double s = diagonal[j] / r;
      diagonal[j] = r;
      f = s * diagonal[j + 1] * 40;
      for (double[] row : u) {
        double t = c * row[j] + s * row[j + 1];
        row[j + 1] = c * row[j + 1] - s * row[j];
        row[j] = t;
      }
    }
    return f;
  }

  private static void extremes(SplittableRandom random) {
    float[] values = new float[600];
    int first = random.nextInt(3);
    int end = first + 2 + random.nextInt(3);
    for (int i = 0; i < values.length; i++) {
      values[i] = AWKWARD[random.nextInt(first, end)];
    }
    float start = AWKWARD[random.nextInt(AWKWARD.length)];
    System.out.println(Arrays.toString(range(values, start, start)));
    System.out.println(Arrays.toString(range(values, start, values[0])));
    System.out.println(Arrays.toString(bestOfPairs(values, start)));
    System.out.println(greatest(values, start));
    int[][] rows = new int[40][];
    Arrays.setAll(rows, i -> random.ints(30, -400, 400).toArray());
    System.out.println(Arrays.toString(rangeOfRows(rows, first, first)));
    System.out.println(Arrays.toString(rangeOfRows(rows, 999, -999)));
  }

  /** The second sweep ends early, and the third finds a row that is too short. */
  private static void sweeps(SplittableRandom random) {
    double[][] u = new double[300][];
    Arrays.setAll(u, i -> random.doubles(40).toArray());
    for (int sweep = 0; sweep < 3; sweep++) {
      double[] diagonal = random.doubles(40).toArray();
      diagonal[25] = sweep == 1 ? 0 : 1;
      u[200] = Arrays.copyOf(u[200], sweep == 2 ? 30 : 40);
      try {
        System.out.println(rotate(diagonal, u, 5));
      } catch (ArrayIndexOutOfBoundsException e) {
        System.out.println(e);
      }
      System.out.println(Arrays.hashCode(diagonal) + " " + Arrays.deepHashCode(u));
    }
  }

  public static void main(String[] args) {
    SplittableRandom random = new SplittableRandom(1);
    for (int round = 0; round < 40; round++) {
      extremes(random);
    }
    sweeps(random);
  }
}
