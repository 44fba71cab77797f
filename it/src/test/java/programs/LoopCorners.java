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

  public static void main(String[] args) {
    int[] out = new int[12];
    for (int inner = 0; inner < 3; inner++) {
      breakInALoopThatNeverStarts(out, inner);
      uncountedLoopThatNoIterationReaches(out, inner);
      valueSetOnlyInSomeIterationsAndTheFirst(out, inner);
      System.out.println(Arrays.toString(out));
    }
  }
}
