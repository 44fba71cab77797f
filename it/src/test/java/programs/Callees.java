package programs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Marked methods whose callees lie in other classes, and are therefore woven on demand. */
public final class Callees {
  private static volatile boolean stop;

  private Callees() {}

  public static void main(String[] arguments) throws InterruptedException {
    if (arguments[0].equals("short")) {
      shortAndThenLong();
    } else {
      besideAnotherThread();
    }
  }

  private static void shortAndThenLong() {
    System.out.println(total(new ArrayList<>(Collections.nCopies(20_000, new int[] {1, 2}))));
    System.out.println("the short calls are over");
    for (int round = 0; round < 30; round++) {
      System.out.println(fillAndTotal(new int[100_000], round));
    }
  }

  private static void besideAnotherThread() throws InterruptedException {
    CountDownLatch started = new CountDownLatch(1);
    Thread other = new Thread(() -> Library.spin(started));
    other.start();
    started.await();
    List<int[]> rows = List.of(new int[] {1, 2});
    System.out.println(total(rows));
    stop = true;
    other.join();
    System.out.println("the other thread has left its loop");
    for (int call = 0; call < 4; call++) {
      System.out.println(total(rows));
    }
  }

  static long fillAndTotal(int[] values, int round) {
    for (int i = 0; i < values.length; i++) {
      values[i] = i % 7 + round;
    }
    return total(Arrays.asList(values, values));
  }

  static long total(List<int[]> rows) {
    long total = 0;
    for (int[] row : rows) {
      total = 31 * total + Library.hash(row);
    }
    return total;
  }

  /** Stands for a class of another jar. */
  static final class Library {
    private Library() {}

    static int hash(int[] row) {
      int hash = 0;
      for (int value : row) {
        hash = 31 * hash + value;
      }
      return hash;
    }

    static void spin(CountDownLatch started) {
      started.countDown();
      while (!stop) {
        Thread.onSpinWait();
      }
    }
  }
}
