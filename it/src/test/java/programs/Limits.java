package programs;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Runs marked loops close to the limits of the stack and of the heap, and times one. */
public final class Limits {
  private static final int[] COUNTS = new int[5000];
  private static int left = 300;

  private Limits() {}

  static void bump(int[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i]++;
    }
  }

  /** It may throw, so on threads it works on a copy of what it writes. */
  static void divide(int[] out, int[] table) {
    for (int i = 0; i < out.length; i++) {
      out[i] = table[(out[i] + i) % 1000] / table[1 + (i & 1)];
    }
  }

  static void scramble(int[] values) {
    for (int i = 0; i < values.length; i++) {
      int x = values[i];
      for (int k = 0; k < 1000; k++) {
        x = x * 31 + (x >>> 7);
      }
      values[i] = x;
    }
  }

  static void step() {
    bump(COUNTS);
  }

  /** Takes a step in each of the deepest frames in which that is possible. */
  static void dive(Runnable step) {
    try {
      dive(step);
    } catch (StackOverflowError deepest) {
      // This is the deepest frame.
    }
    try {
      if (left > 0) {
        step.run();
        left--;
      }
    } catch (StackOverflowError again) {
      // The next frame up has more room.
    }
  }

  static int descend(int depth) {
    if (depth == 0) {
      bump(COUNTS);
      return 0;
    }
    return descend(depth - 1) + 1;
  }

  /** The greatest depth from which {@link #descend} returns. */
  static int deepest(IntUnaryOperator descent) {
    int low = 0;
    for (int step = 1 << 16; step > 0; step /= 2) {
      try {
        low = descent.applyAsInt(low + step);
      } catch (StackOverflowError e) {
        // The next step is half as large.
      }
    }
    return low;
  }

  static int timed(int[] values) {
    long latest = Long.MIN_VALUE;
    for (int round = 0; round < 6; round++) {
      scramble(values);
      latest = Math.max(latest, System.nanoTime());
    }
    return latest == Long.MIN_VALUE ? 0 : values[1];
  }

  public static void main(String[] arguments) {
    switch (arguments[0]) {
      case "stack" -> {
        dive(Limits::step);
        step();
        System.out.println(COUNTS[0] + " " + COUNTS[COUNTS.length - 1]);
      }
      case "depth" -> System.out.println(deepest(Limits::descend));
      case "clock" -> System.out.println(timed(IntStream.range(0, 1000).toArray()));
      default -> {
        int[] out = new int[12_000_000];
        int[] table = IntStream.range(0, 1000).toArray();
        divide(out, table);
        divide(out, table);
        System.out.println(Arrays.hashCode(out));
      }
    }
  }
}
