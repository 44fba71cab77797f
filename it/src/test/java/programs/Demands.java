package programs;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;

/** Loops that each ask something of a device that not every device has. The argument picks one. */
public final class Demands {
  private Demands() {}

  static void rowSums(float[] matrix, float[] vector, float[] sums) {
    for (int i = 0; i < sums.length; i++) {
      float sum = 0;
      for (int j = 0; j < vector.length; j++) {
        sum += matrix[i * vector.length + j] * vector[j];
      }
      sums[i] = sum;
    }
  }

  static void norms(float[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) Math.sqrt(values[i]) / (values[i] + i);
    }
  }

  static double sumOfRoots(double[] values) {
    double sum = 0;
    for (int i = 0; i < values.length; i++) {
      sum += Math.sqrt(values[i]) * values[i] / (values[i] + 1);
    }
    return sum;
  }

  static void reverse(float[] from, float[] to) {
    for (int i = 0; i < to.length; i++) {
      to[i] = from[from.length - 1 - i];
    }
  }

  static void histogram(int[] keys, long[] totals) {
    for (int i = 0; i < keys.length; i++) {
      totals[keys[i] & 15] += i;
    }
  }

  static void hashes(int[] hashes, int rounds) {
    for (int i = 0; i < hashes.length; i++) {
      int hash = i;
      for (int round = 0; round < rounds; round++) {
        hash = 31 * hash + round;
      }
      hashes[i] = hash;
    }
  }

  public static void main(String[] arguments) throws IOException {
    float[] values = new float[300 * 300];
    for (int i = 0; i < values.length; i++) {
      values[i] = i % 7 == 0 ? Float.intBitsToFloat(i) : 1f / (i + 1);
    }
    float[] results = new float[300];
    long[] totals = new long[16];
    int[] hashes = new int[arguments.length > 1 ? Integer.parseInt(arguments[1]) : 0];
    switch (arguments[0]) {
      case "rowSums" -> rowSums(values, Arrays.copyOf(values, 300), results);
      case "floats" -> {
        reverse(values, results);
        norms(values);
      }
      case "sumOfRoots" ->
          totals[0] = Double.doubleToLongBits(sumOfRoots(new Random(1).doubles(120).toArray()));
      case "histogram" -> histogram(new Random(1).ints(10_000).toArray(), totals);
      default -> hashes(hashes, Integer.parseInt(arguments[2]));
    }
    System.out.println(Arrays.deepHashCode(new Object[] {values, results, totals, hashes}));
    // It lives, and so keeps its device, for as long as its input is open.
    System.in.readAllBytes();
  }
}
