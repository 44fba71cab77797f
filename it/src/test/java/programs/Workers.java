package programs;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** Workers that take rows from a counter, up to a limit that lies before the end of the array. */
public final class Workers {
  private static final int ROWS = 3000;
  private static final int WIDTH = 64;

  private Workers() {}

  public static void main(String[] arguments) throws InterruptedException {
    int[] cells = new int[4 * ROWS * WIDTH];
    for (int round = 0; round < 60; round++) {
      AtomicInteger next = new AtomicInteger();
      Thread[] threads = new Thread[4];
      boolean claimsFirst = round % 2 == 0;
      Arrays.setAll(threads, i -> new Thread(() -> work(cells, next, claimsFirst)));
      Arrays.stream(threads).forEach(Thread::start);
      for (Thread thread : threads) {
        thread.join();
      }
      System.out.println(next + " " + Arrays.hashCode(cells));
    }
  }

  private static void work(int[] cells, AtomicInteger next, boolean claimsFirst) {
    if (claimsFirst) {
      for (int row; (row = next.getAndIncrement()) < ROWS; ) {
        update(cells, row);
      }
    } else {
      for (int row = next.getAndIncrement(); row < ROWS; row = next.getAndIncrement()) {
        update(cells, row);
      }
    }
  }

  private static void update(int[] cells, int row) {
    for (int i = row * WIDTH; i < (row + 1) * WIDTH; i++) {
      cells[i] = cells[i] * 31 + i;
    }
  }
}
