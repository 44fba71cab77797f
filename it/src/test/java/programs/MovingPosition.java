package programs;

import java.util.Arrays;

/**
 * Steps whose loop lies further along an array each time, until it meets the part that it reads and
 * then the array's end.
 */
public final class MovingPosition {
  public static final int WIDTH = 16;
  public static final int STEPS = 30;

  private MovingPosition() {}

  static void append(long[] cache, int position) {
    for (int i = 0; i < WIDTH; i++) {
      cache[position * WIDTH + i] = cache[(STEPS - 4) * WIDTH + i - 1] * 3 + position + i;
    }
  }

  public static void main(String[] arguments) throws InterruptedException {
    long[] cache = new long[STEPS * WIDTH - 3];
    Arrays.setAll(cache, i -> i);
    try {
      for (int position = 0; position < STEPS; position++) {
        append(cache, position);
        Thread.sleep(20);
      }
    } catch (ArrayIndexOutOfBoundsException e) {
      System.out.println(e.getMessage());
    }
    System.out.println(Arrays.hashCode(cache));
  }
}
