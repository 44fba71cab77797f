package programs;

import java.util.Arrays;
import java.util.function.IntConsumer;

/** Fills the heap in the middle of a region, whose finished stores must all survive. */
public final class FullHeap {
  private static final int[] DENSE = new int[100_000];
  private static final double[] STRIDED = new double[100_000];
  private static final byte[] MASKED = new byte[100_000];
  private static final float[][] ROWS = new float[100][300];
  private static Object[] hoard;

  private FullHeap() {}

  static void step(boolean all) {
    for (int i = 0; i < DENSE.length; i++) {
      DENSE[i] += i;
    }
    if (!all) {
      return;
    }
    for (int i = 1; i < STRIDED.length; i += 3) {
      STRIDED[i] += DENSE[i] * 0.5;
    }
    for (int i = 0; i < MASKED.length; i++) {
      if (DENSE[i] % 7 == 3) {
        MASKED[i] = (byte) DENSE[i];
      }
    }
    for (int i = 0; i < 100; i++) {
      for (int j = 0; j < 300; j++) {
        ROWS[i][j] += i - j;
      }
    }
  }

  static void work(int round) {
    step(round > 0);
    for (int size = 1 << 18; round < 2 && size > 0; size >>= 6) {
      try {
        while (true) {
          Object[] block = new Object[size];
          block[0] = hoard;
          hoard = block;
        }
      } catch (OutOfMemoryError full) {
        continue;
      }
    }
  }

  public static void main(String[] args) {
    // The region is work's, since main calls it only through an interface of the JDK.
    IntConsumer task = FullHeap::work;
    for (int round = 0; round < 3; round++) {
      task.accept(round);
      hoard = null;
      System.gc();
      System.out.println(Arrays.deepHashCode(new Object[] {DENSE, STRIDED, MASKED, ROWS}));
    }
  }
}
