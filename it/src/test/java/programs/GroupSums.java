package programs;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Sums of rows by their labels, over several strips of a compaction and a ragged last one. */
public final class GroupSums {
  private static final int ROWS = 9001;
  private static final int COLUMNS = 260;
  private static final int GROUPS = 5;

  private GroupSums() {}

  static void add(int[] label, double[][] data, double[][] total, int[] size) {
    for (int group = 0; group < total.length; group++) {
      for (int i = 0; i < label.length; i++) {
        if (label[i] == group) {
          size[group]++;
          for (int j = 0; j < COLUMNS; j++) {
            if (data[i][j] > 0.1) {
              total[group][j] += data[i][j];
            }
          }
        }
      }
    }
  }

  public static void main(String[] arguments) {
    SplittableRandom random = new SplittableRandom(1);
    int[] label = new int[ROWS];
    // One group has a whole strip, and the last has no row.
    Arrays.setAll(label, i -> i < 4200 ? 1 : random.nextInt(GROUPS - 1));
    double[][] data = new double[ROWS][];
    Arrays.setAll(data, i -> random.doubles(COLUMNS).toArray());
    double[][] total = new double[GROUPS][COLUMNS];
    int[] size = new int[GROUPS];
    add(label, data, total, size);
    System.out.println(Arrays.deepHashCode(total) + " " + Arrays.toString(size));
  }
}
