package programs;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.IntToDoubleFunction;
import jdk.jfr.Recording;

/**
 * Records its own profile: a hot loop, a deeper but cooler one, and one that cannot be parallel.
 */
public final class Profiled {
  private static final int SIDE = 1_000;

  private Profiled() {}

  static void hot(double[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i] = Math.sqrt(values[i] + 2) / (values[i] + 1);
    }
  }

  static void warm(double[] values, int side) {
    for (int y = 0; y < side; y++) {
      for (int x = 0; x < side; x++) {
        int at = y * side + x;
        values[at] = Math.sqrt(values[at] + 2) / (values[at] + 1);
      }
    }
  }

  /** The second loop is cold, and stays for another reason. */
  static void chained(double[] values) {
    for (int i = 1; i < values.length; i++) {
      values[i] = 1 / (values[i - 1] + 1);
    }
    for (int i = 0; i < values.length / SIDE / SIDE; i++) {
      Thread.yield();
    }
  }

  /** Only a run knows which code this calls, and the loop stores to no array itself. */
  static void throughAnInterface(double[] values, IntToDoubleFunction in, Setter out) {
    for (int i = 0; i < values.length; i++) {
      out.set(i, Math.sqrt(in.applyAsDouble(i) + 2) / 3);
    }
  }

  /** Stores an element. */
  interface Setter {
    void set(int index, double value);
  }

  static void neverCalled(double[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i]++;
    }
  }

  public static void main(String[] arguments) throws IOException {
    double[] values = new double[SIDE * SIDE];
    try (Recording recording = new Recording()) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(2));
      recording.enable("jdk.BooleanFlag").with("period", "beginChunk");
      recording.start();
      for (int round = 0; round < 40; round++) {
        for (int again = 0; again < 6; again++) {
          hot(values);
          // Without this call, the loop would be worth offloading as a whole.
          Thread.yield();
        }
        warm(values, SIDE);
        chained(values);
        throughAnInterface(values, i -> values[i], (i, value) -> values[i] = value);
      }
      recording.dump(Path.of(arguments[0]));
    }
  }
}
