package programs;

import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Orders accesses of two threads by edges that show as no lock and no volatile access in a region.
 */
public final class Edges {
  private static final int HALF = 1 << 16;
  private static final int[] TABLE = new int[2 * HALF];

  private Edges() {}

  static final class Upper {
    static int ready = fillUpperHalf();

    static int offset() {
      return HALF;
    }
  }

  static int fillUpperHalf() {
    Arrays.fill(TABLE, HALF, 2 * HALF, 7);
    return 1;
  }

  static void gather(int[] at, int[] out) {
    for (int i = 0; i < out.length; i++) {
      out[i] = TABLE[at[i]];
    }
  }

  static void gatherAbove(int[] at, int[] out) {
    for (int i = 0; i < out.length; i++) {
      out[i] = TABLE[at[i] + Upper.offset()];
    }
  }

  /**
   * The clock is the only thing that the region looks at while the other thread initialises the
   * class.
   */
  static int solve(String use, int[] lower, int[] upper, long until) {
    int[] out = new int[HALF];
    boolean inKernel = use.equals("kernel");
    boolean byField = use.equals("field");
    gather(lower, out);
    while (System.nanoTime() < until) {}
    if (inKernel) {
      gatherAbove(lower, out);
    } else if (byField ? Upper.ready == 1 : Upper.offset() == HALF) {
      gather(upper, out);
    }
    return out[0];
  }

  /** Takes how the region uses the class: by a field, by a call, or within a kernel. */
  public static void main(String[] arguments) {
    int[] lower = IntStream.range(0, HALF).toArray();
    int[] upper = IntStream.range(HALF, 2 * HALF).toArray();
    gather(lower, new int[HALF]);
    long start = System.nanoTime();
    new Thread(
            () -> {
              LockSupport.parkNanos(700_000_000);
              Upper.offset();
            })
        .start();
    System.out.println(solve(arguments[0], lower, upper, start + 1_200_000_000));
  }
}
