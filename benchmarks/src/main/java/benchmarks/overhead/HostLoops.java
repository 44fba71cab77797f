package benchmarks.overhead;

import java.util.Random;
import java.util.function.ToLongFunction;

/**
 * Loops that run on the host while other data is on the device. Each method calls a marked one, so
 * it carries guards, reads one result, so the kernel is over, and returns the nanoseconds of its
 * own loop.
 */
final class HostLoops implements ToLongFunction<String> {
  static final int SIDE = 128;
  static final int CELLS = SIDE * SIDE;

  private final float[] onDevice = new float[1 << 16];
  private final float[] in;
  private final float[] out;
  private final float[][] rows;
  private final int rounds;
  private final Random random = new Random(1);

  /** Uses the results, so that the JIT keeps the code that computes them. */
  float total;

  HostLoops(float[] in, float[] out, float[][] rows, int rounds) {
    this.in = in;
    this.out = out;
    this.rows = rows;
    this.rounds = rounds;
  }

  @Override
  public long applyAsLong(String loop) {
    return switch (loop) {
      case "locals" -> locals(in, out);
      case "fields" -> fields();
      case "nest" -> nest(in, out, SIDE);
      case "rows" -> rows(rows);
      case "accessors" -> accessors();
      case "random" -> random(out);
      case "callee" -> callee();
      case "sum" -> sum(in);
      default -> throw new IllegalArgumentException(loop);
    };
  }

  private long locals(float[] x, float[] y) {
    Loops.saxpy(1, onDevice, onDevice);
    total += onDevice[0];
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < y.length; i++) {
        y[i] += 2 * x[i];
      }
    }
    return System.nanoTime() - start;
  }

  private long fields() {
    Loops.saxpy(1, onDevice, onDevice);
    total += onDevice[0];
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < out.length; i++) {
        out[i] += 2 * in[i];
      }
    }
    return System.nanoTime() - start;
  }

  private long nest(float[] x, float[] y, int n) {
    Loops.saxpy(1, onDevice, onDevice);
    total += onDevice[0];
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      for (int row = 1; row < n - 1; row++) {
        for (int column = 1; column < n - 1; column++) {
          int at = row * n + column;
          y[at] = x[at - n] + x[at - 1] + x[at + 1] + x[at + n];
        }
      }
    }
    return System.nanoTime() - start;
  }

  private long rows(float[][] matrix) {
    Loops.saxpy(1, onDevice, onDevice);
    total += onDevice[0];
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      for (int row = 0; row < matrix.length; row++) {
        for (int column = 0; column < matrix[row].length; column++) {
          matrix[row][column] += 1;
        }
      }
    }
    return System.nanoTime() - start;
  }

  private long accessors() {
    Loops.saxpy(1, onDevice, onDevice);
    total += onDevice[0];
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < CELLS; i++) {
        set(i, get(i) + 1);
      }
    }
    return System.nanoTime() - start;
  }

  private long random(float[] y) {
    Loops.saxpy(1, onDevice, onDevice);
    total += onDevice[0];
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < y.length; i++) {
        y[i] = random.nextFloat();
      }
    }
    return System.nanoTime() - start;
  }

  private long callee() {
    Loops.saxpy(1, onDevice, onDevice);
    total += onDevice[0];
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      add(in, out);
    }
    return System.nanoTime() - start;
  }

  private long sum(float[] x) {
    Loops.saxpy(1, onDevice, onDevice);
    total += onDevice[0];
    long start = System.nanoTime();
    float sum = 0;
    for (int round = 0; round < rounds; round++) {
      for (float value : x) {
        sum += value;
      }
    }
    total += sum;
    return System.nanoTime() - start;
  }

  private static void add(float[] x, float[] y) {
    for (int i = 0; i < y.length; i++) {
      y[i] += 2 * x[i];
    }
  }

  private float get(int i) {
    return in[i];
  }

  private void set(int i, float value) {
    out[i] = value;
  }
}
