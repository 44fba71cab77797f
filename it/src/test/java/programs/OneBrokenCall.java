package programs;

import java.util.Arrays;

/** Calls a loop five times. Its iterations depend on each other in one call only. */
public final class OneBrokenCall {
  private OneBrokenCall() {}

  public static void main(String[] args) {
    int broken = Integer.getInteger("broken");
    int[] next = new int[50_000];
    for (int call = 1; call <= 5; call++) {
      int distance = call == broken ? 1 : 0;
      Arrays.setAll(next, i -> Math.min(i + distance, next.length - 1));
      Promises.follow(new int[next.length], next);
    }
  }
}
