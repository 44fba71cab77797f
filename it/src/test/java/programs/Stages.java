package programs;

import java.util.Arrays;

/** Loops that between them need every call of a device, in rounds that reuse their data. */
public final class Stages {
  private static final int SIZE = 20_000;

  private Stages() {}

  static void smooth(float[] from, float[] to) {
    for (int i = 1; i < from.length - 1; i++) {
      to[i] = (from[i - 1] + from[i + 1]) / 3 + to[i];
    }
  }

  static void gather(float[] values, int[] order, float[] sums) {
    for (int i = 0; i < order.length; i++) {
      if (values[order[i]] > 0.5f) {
        sums[i] += values[order[i]];
      }
    }
  }

  static void widen(float[] values, double[] wide) {
    for (int i = 0; i < values.length; i++) {
      wide[i] += values[i] * 0.1;
    }
  }

  static void count(int[] counts) {
    for (int i = 0; i < counts.length; i++) {
      counts[i] += i;
    }
  }

  static void round(float[] state, float[] other, int[] order, double[] wide, int[] counts) {
    smooth(state, other);
    gather(other, order, state);
    widen(state, wide);
    count(counts);
  }

  public static void main(String[] arguments) {
    float[] state = new float[SIZE];
    float[] other = new float[SIZE];
    int[] order = new int[SIZE];
    double[] wide = new double[SIZE];
    int[] counts = new int[SIZE];
    for (int i = 0; i < SIZE; i++) {
      state[i] = i % 13 / 7f;
      order[i] = i * 31 % SIZE;
    }
    for (int round = 0; round < 3; round++) {
      round(state, other, order, wide, counts);
      System.out.println(Arrays.deepHashCode(new Object[] {state, other, wide, counts}));
    }
  }
}
