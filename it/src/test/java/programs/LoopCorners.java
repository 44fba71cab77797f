package programs;

import java.util.Arrays;

/** Loops that are easy to get wrong, each the smallest of its kind. */
public final class LoopCorners {
  private LoopCorners() {}

  static void breakInALoopThatNeverStarts(int[] out, int inner) {
    for (int i = 0; i < out.length; i++) {
      int value = 100;
      for (int k = 0; k < inner; k++) {
        if (i % 2 == 0) {
          break;
        }
        value = value / 2 - 1;
      }
      out[i] = value;
    }
  }

  static void uncountedLoopThatNoIterationReaches(int[] out, int inner) {
    for (int i = 0; i < out.length; i++) {
      out[i] += i;
      if (i < inner) {
        while (out[i] > 9) {
          out[i] /= 2;
        }
      }
    }
  }

  static void valueSetOnlyInSomeIterationsAndTheFirst(int[] out, int inner) {
    for (int i = 0; i < out.length; i++) {
      int value = i;
      for (int k = 0; k < inner; k++) {
        if (k % 2 == 0) {
          value = 7;
        }
      }
      out[i] += value;
    }
  }

  /** NVIDIA's compilers end this inner loop after one iteration if they can see its test. */
  static void breakThatOnlyAnOverflowTakes(int[] out, int start) {
    for (int i = 0; i < out.length / 3; i++) {
      for (int k = 0; k < 3; k++) {
        if (start + k < start) {
          break;
        }
        out[i * 3 + k] += k + 1;
      }
    }
  }

  /** Leaves large numbers in the device memory that hands a value from one kernel to the next. */
  static void valueHandedToAnInnerLoop(int[] values, int[] out, int width) {
    for (int i = 0; i < values.length; i++) {
      int value = values[i]++;
      for (int j = 0; j < width; j++) {
        out[i * width + j] = value;
      }
    }
  }

  /** A byte needs no bounds check here, so nothing else may take its place after a fault. */
  static void faultBeforeAValueIsHandedOn(byte[] values, int[] table, int[] out, int width) {
    for (int i = 0; i < values.length; i++) {
      int value = values[i];
      values[i] = (byte) (1 / value);
      for (int j = 0; j < width; j++) {
        out[i * width + j] = table[value + 128];
      }
    }
  }

  /** Threads have one copy of the inner loop for short rows and one for long rows. */
  static void gatherOverRowsOfAnyLength(int[] starts, int[] columns, int[] table, int[] out) {
    for (int row = 0; row < out.length; row++) {
      int sum = 0;
      for (int at = starts[row]; at < starts[row + 1]; at++) {
        sum += table[columns[at]];
      }
      out[row] += sum;
    }
  }

  /** Runs once without a fault, then with one in a long row, and then in a short row. */
  private static void gatherRows() {
    int[] starts = {0, 0, 3, 258, 514, 1200};
    int[] out = new int[starts.length - 1];
    for (int[] change : new int[][] {{0, 0}, {1000, 7}, {100, -1}}) {
      int[] columns = new int[1200];
      Arrays.setAll(columns, at -> at == change[0] ? change[1] : at % 7);
      try {
        gatherOverRowsOfAnyLength(starts, columns, new int[] {3, 1, 4, 1, 5, 9, 2}, out);
      } catch (ArrayIndexOutOfBoundsException e) {
        System.out.println(e);
      }
      System.out.println(Arrays.toString(out));
    }
  }

  private static void handValuesOn(byte[] values) {
    int[] large = new int[values.length];
    Arrays.fill(large, 1 << 30);
    int[] out = new int[values.length * 8];
    valueHandedToAnInnerLoop(large, out, 8);
    try {
      faultBeforeAValueIsHandedOn(values, new int[256], out, 8);
    } catch (ArithmeticException e) {
      System.out.println(e);
    }
    System.out.println(Arrays.toString(out));
  }

  public static void main(String[] args) {
    handValuesOn(new byte[] {1, 2, 3});
    handValuesOn(new byte[] {1, 0, 3});
    int[] out = new int[12];
    for (int inner = 0; inner < 3; inner++) {
      breakInALoopThatNeverStarts(out, inner);
      uncountedLoopThatNoIterationReaches(out, inner);
      valueSetOnlyInSomeIterationsAndTheFirst(out, inner);
      breakThatOnlyAnOverflowTakes(out, Integer.MAX_VALUE - inner);
      System.out.println(Arrays.toString(out));
    }
    gatherRows();
  }
}
