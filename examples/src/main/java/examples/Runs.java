package examples;

import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;

/** What the examples share: a size, inputs, a clock and a checksum. */
final class Runs {
  private static final int ROUNDS = 5;

  private Runs() {}

  static int size(String[] arguments, int otherwise) {
    return arguments.length > 0 ? Integer.parseInt(arguments[0]) : otherwise;
  }

  /** The same values between 0 and 1 on every run. */
  static float[] floats(int length, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) random.nextDouble();
    }
    return values;
  }

  /** Runs some work a few times. The first round includes all warming up. */
  static void time(Runnable work) {
    double[] millis = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      work.run();
      millis[round] = (System.nanoTime() - start) / 1e6;
    }
    System.err.printf(
        Locale.ROOT,
        "first round %.1f ms, best of %d rounds %.1f ms%n",
        millis[0],
        ROUNDS,
        Arrays.stream(millis).min().orElseThrow());
  }

  /** Prints a hash of every bit of some arrays. */
  static void printChecksum(Object... arrays) {
    System.out.printf("checksum %08x%n", Arrays.deepHashCode(arrays));
  }
}
