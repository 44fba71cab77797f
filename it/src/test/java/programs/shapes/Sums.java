package programs.shapes;

import java.util.Arrays;

/** Values that iterations gather. */
public final class Sums {
  private Sums() {}

  private static final class Statistics {
    private int count;
    private double largest = -1;

    void see(double[] values) {
      for (double value : values) { // expect launch
        if (value > 0) {
          count++;
        }
        largest = Math.max(largest, value);
      }
    }
  }

  public static String inFields(double[] a) {
    Statistics statistics = new Statistics();
    statistics.see(a);
    return statistics.count + " " + statistics.largest;
  }

  public static String intoElements(double[] a, long[] total, double[] largest) {
    for (int i = 0; i < a.length; i++) { // expect launch
      total[0] += i;
      if (a[i] > largest[0]) {
        largest[0] = a[i];
      }
    }
    return total[0] + " " + largest[0];
  }

  public static String bitsAndProducts(int[] a, long[] b) {
    int all = -1;
    long mixed = 0;
    int product = 1;
    int rest = 5;
    for (int i = 0; i < a.length; i++) { // expect launch
      all &= ~a[i];
      mixed ^= b[i] << i;
      product *= a[i] | 1;
      rest -= a[i];
    }
    return all + " " + mixed + " " + product + " " + rest;
  }

  public static String firstAndLastExtremes(int[] a, float[] b) {
    b[7] = Float.NaN;
    int first = 0;
    int least = a[0];
    int last = -1;
    float most = Float.NEGATIVE_INFINITY;
    for (int i = 0; i < a.length; i++) { // expect launch
      if (a[i] < least) {
        least = a[i];
        first = i;
      }
      float rounded = Math.round(b[i] * 4);
      if (rounded >= most) {
        most = rounded;
        last = i;
      }
    }
    return first + " " + least + " " + last + " " + most;
  }

  public static int bestByIndex(int[] a) {
    int best = 0;
    for (int i = 1; i < a.length; i++) { // expect launch
      if (a[i] > a[best]) {
        best = i;
      }
    }
    return best;
  }

  public static String bestWithItsLabel(float[] distance, int[] label) {
    float best = Float.MAX_VALUE;
    int winner = -1;
    for (int i = 0; i < distance.length; i++) { // expect launch
      if (distance[i] < best) {
        best = distance[i];
        winner = label[i];
      }
    }
    return best + " " + winner;
  }

  public static String overTwoLoops(int[][] m) {
    long sum = 0;
    int most = 0;
    int row = -1;
    int column = -1;
    for (int i = 0; i < m.length; i++) { // expect launch
      for (int j = 0; j < m[i].length; j++) {
        sum += m[i][j];
        if (m[i][j] > most) {
          most = m[i][j];
          row = i;
          column = j;
        }
      }
    }
    return sum + " " + most + " " + row + " " + column;
  }

  public static double sweepWithItsError(double[][] in, double[][] out, int n) {
    double error = 0;
    for (int i = 1; i < n - 1; i++) { // expect launch
      for (int j = 1; j < n - 1; j++) {
        out[i][j] = (in[i - 1][j] + in[i + 1][j] + in[i][j - 1] + in[i][j + 1]) / 4;
        error = Math.max(error, Math.abs(out[i][j] - in[i][j]));
      }
    }
    return error;
  }

  public static String nearestCentres(float[] points, float[] centres, int[] nearest, int n) {
    boolean changed = false;
    int moved = 0;
    for (int i = 0; i < points.length; i++) { // expect launch
      int best = -1;
      float least = Float.MAX_VALUE;
      for (int k = 0; k < n; k++) {
        if (Math.abs(points[i] - centres[k]) < least) {
          least = Math.abs(points[i] - centres[k]);
          best = k;
        }
      }
      if (nearest[i] != best) {
        nearest[i] = best;
        changed = true;
        moved++;
      }
    }
    return changed + " " + moved;
  }

  public static String flags(int[] a) {
    boolean sorted = true;
    boolean any = false;
    for (int i = 1; i < a.length; i++) { // expect launch
      sorted = sorted && a[i - 1] <= a[i];
      any |= a[i] == 5;
    }
    return sorted + " " + any;
  }

  public static int narrowChecksum(byte[] a) {
    short sum = 3;
    byte parity = 0;
    for (byte value : a) { // expect launch
      sum += value * 77;
      parity ^= value;
    }
    return sum * 1000 + parity;
  }

  public static void jointHistogram(int[] a, int[] b, int[][] counts) {
    for (int i = 0; i < a.length; i++) { // expect launch
      counts[a[i]][b[i]] += 2;
    }
  }

  public static String histogramOfLongs(byte[] a) {
    long[] counts = new long[256];
    Arrays.fill(counts, Integer.MAX_VALUE * 2L);
    for (byte value : a) { // expect launch
      counts[value & 0xFF] += value;
    }
    return Arrays.toString(counts);
  }

  public static boolean onlyLooks(float[] a) {
    for (float value : a) { // expect launch
      if (Float.isNaN(value)) {
        return true;
      }
    }
    return false;
  }

  public static float floatSum(float[] a) {
    float sum = 0;
    for (float value : a) { // expect float-order
      sum += value;
    }
    return sum;
  }

  public static int hash(int[] a) {
    int hash = 1;
    for (int value : a) { // expect carried-value
      hash = 31 * hash + value;
    }
    return hash;
  }

  public static float minimumThatNanResets(float[] a) {
    a[40] = Float.NaN;
    float least = 9;
    for (float value : a) { // expect carried-value
      least = least < value ? least : value;
    }
    return least;
  }
}
