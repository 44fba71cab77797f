package benchmarks.polybench;

import java.util.SplittableRandom;

/** Sizes for a share of the elements, and repeatable values from 0 to 1. */
final class Inputs {
  private static final int SMALLEST = 8;

  private final SplittableRandom random;
  private final double scale;

  Inputs(long seed, double scale) {
    random = new SplittableRandom(seed);
    this.scale = scale;
  }

  int length(int full) {
    return scaled(full, scale);
  }

  int side(int full) {
    return scaled(full, Math.sqrt(scale));
  }

  int edge(int full) {
    return scaled(full, Math.cbrt(scale));
  }

  double random() {
    return random.nextDouble();
  }

  double[] vector(int length) {
    double[] values = new double[length];
    for (int i = 0; i < length; i++) {
      values[i] = random();
    }
    return values;
  }

  double[][] matrix(int rows, int columns) {
    double[][] values = new double[rows][];
    for (int i = 0; i < rows; i++) {
      values[i] = vector(columns);
    }
    return values;
  }

  double[][][] cube(int planes, int rows, int columns) {
    double[][][] values = new double[planes][][];
    for (int i = 0; i < planes; i++) {
      values[i] = matrix(rows, columns);
    }
    return values;
  }

  /** A matrix whose diagonal dominates, so that every factorisation exists. */
  double[][] dominant(int side) {
    double[][] values = matrix(side, side);
    for (int i = 0; i < side; i++) {
      values[i][i] += side;
    }
    return values;
  }

  private static int scaled(int full, double factor) {
    return (int) Math.max(SMALLEST, Math.round(full * factor));
  }
}
