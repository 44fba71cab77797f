package programs.shapes;

import java.util.Arrays;

/** Loops that make arrays of another length in each iteration. */
public final class VaryingLengths {
  private VaryingLengths() {}

  public static void growsWithTheCounter(int[] x, int[] out) {
    for (int i = 0; i < x.length; i++) { // expect launch
      out[i] = folded(Arrays.copyOf(x, 3 * i + 1));
    }
  }

  public static void followsACounterThatFalls(int[] x, int[] out) {
    for (int i = x.length - 1; i >= 0; i--) { // expect launch
      out[i] = folded(Arrays.copyOf(x, 2 * i));
    }
  }

  public static void followsAnOuterCounter(int[] x, int[][] out, int n) {
    for (int i = 0; i < 100 * n; i += 100) { // expect launch
      for (int j = 0; j < n; j++) {
        int[] counts = new int[i + j + 1];
        for (int value : x) {
          counts[value * j % counts.length]++;
        }
        out[i / 100][j] = folded(counts);
      }
    }
  }

  public static void shrinksAtEachLevel(int[][] rows) {
    for (int[] row : rows) { // expect launch
      for (int length = row.length; length >= 2; length >>= 1) {
        int[] level = new int[length];
        for (int i = 0; i < length / 2; i++) {
          level[i] = row[2 * i] + row[2 * i + 1];
          level[length / 2 + i] = row[2 * i] - row[2 * i + 1];
        }
        System.arraycopy(level, 0, row, 0, length);
      }
    }
  }

  public static void doublesUpToALimit(int[] x, int[] out, int n) {
    for (int i = 0; i < n; i++) { // expect launch
      for (int length = 1; length <= 100 * n; length *= 2) {
        int[] level = new int[length];
        level[x[i] % length] = i;
        out[i] += folded(level);
      }
    }
  }

  public static void comesFromTheData(int[] x, int[] out) {
    for (int i = 0; i < x.length; i++) { // expect launch
      out[i] = folded(Arrays.copyOf(x, x[i]));
    }
  }

  public static void outgrowsItsRoomInOneIteration(int[] x, int[] out) {
    x[x.length - 2] = 1025;
    for (int i = 0; i < x.length; i++) { // expect allocation
      out[i] = folded(Arrays.copyOf(x, x[i]));
    }
  }

  public static void isNegativeInOneIteration(int[] x, int[] out) {
    x[100] = -1;
    for (int i = 0; i < x.length; i++) { // expect allocation
      out[i] = folded(new int[x[i]]) + 1;
    }
  }

  public static void isPassedWithinItsRoom(int[] x, int[] out) {
    for (int i = 0; i < x.length; i++) { // expect exception
      int[] marks = new int[x[i] + 1];
      marks[i == 100 ? marks.length : 0] = i;
      out[i] = folded(marks);
    }
  }

  public static String rowsOfATriangle(int[] x, int n) {
    int[][] rows = new int[n][];
    for (int i = 0; i < n; i++) { // expect launch
      rows[i] = new int[i + 1];
      for (int j = 0; j <= i; j++) {
        rows[i][j] = x[i] * x[j];
      }
    }
    return Arrays.deepToString(rows);
  }

  public static String tilesWithARaggedEdge(int[] x) {
    int[][] tiles = new int[(x.length + 49) / 50][];
    for (int t = 0; t < tiles.length; t++) { // expect launch
      int start = 50 * t;
      int end = start + 50 <= x.length ? start + 50 : x.length;
      int[] tile = new int[end - start];
      for (int i = start; i < end; i++) {
        tile[i - start] = x[i] + t;
      }
      tiles[t] = tile;
    }
    return Arrays.deepToString(tiles);
  }

  private static int folded(int[] values) {
    int hash = values.length;
    for (int value : values) {
      hash = 31 * hash + value;
    }
    return hash;
  }
}
