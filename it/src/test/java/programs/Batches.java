package programs;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Steps over a matrix, with a record between them, and then over some of its rows. */
public final class Batches {
  public static final int ROWS = 4000;
  public static final int COLUMNS = 4;

  private record Snapshot(double[] sums) {}

  private Batches() {}

  static void add(double[][] rows, double[] sums) {
    for (int i = 0; i < rows.length; i++) {
      for (int j = 0; j < COLUMNS; j++) {
        sums[i] += rows[i][j];
      }
    }
  }

  static void halve(double[][] rows) {
    for (int i = 0; i < rows.length; i++) {
      for (int j = 0; j < COLUMNS; j++) {
        rows[i][j] /= 2;
      }
    }
  }

  static Snapshot steps(double[][] rows, double[] sums) {
    add(rows, sums);
    Snapshot first = new Snapshot(sums);
    add(rows, sums);
    return first;
  }

  static void batch(double[][] all, double[][] some) {
    halve(all);
    halve(some);
    halve(all);
  }

  public static void main(String[] arguments) {
    SplittableRandom random = new SplittableRandom(1);
    double[][] all = new double[ROWS][];
    for (int i = 0; i < ROWS; i++) {
      all[i] = random.doubles(COLUMNS).toArray();
    }
    if (arguments[0].equals("steps")) {
      System.out.println(Arrays.hashCode(steps(all, new Snapshot(new double[ROWS]).sums).sums));
    } else {
      batch(all, Arrays.stream(all).filter(row -> row[0] < 0.3).toArray(double[][]::new));
      System.out.println(Arrays.deepHashCode(all));
    }
  }
}
