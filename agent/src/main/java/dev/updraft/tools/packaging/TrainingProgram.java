package dev.updraft.tools.packaging;

import java.util.stream.IntStream;

/**
 * The program on which the build records the {@link StartupClasses}. It has what most marked code
 * has: a time loop, a callee with a nest, a sum, a stream and a copy.
 */
final class TrainingProgram {
  private static final int SIZE = 100;
  private static final int STEPS = 3;

  private final double[][] grid = new double[SIZE][SIZE];
  private final double[] sums = new double[SIZE];

  private TrainingProgram() {}

  public static void main(String[] arguments) {
    TrainingProgram program = new TrainingProgram();
    double[] out = new double[SIZE];
    for (int step = 0; step < STEPS; step++) {
      program.step(out);
    }
  }

  private void step(double[] out) {
    sumRows();
    IntStream.range(0, SIZE).forEach(row -> out[row] = Math.sqrt(sums[row]));
    System.arraycopy(out, 0, grid[0], 0, SIZE);
  }

  private void sumRows() {
    for (int row = 0; row < grid.length; row++) {
      double sum = 0;
      for (int column = 0; column < grid[row].length; column++) {
        sum += grid[row][column] > 0 ? grid[row][column] : 1;
      }
      sums[row] = sum;
    }
  }
}
