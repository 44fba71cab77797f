package programs;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/**
 * Stops a search of minutes from another thread, and checks that it has left a state which the
 * plain loop could have.
 */
public final class Polling {
  private static final int ROUNDS = 2_000;
  private static final int LENGTH = 20_000_000;
  private static final AtomicBoolean CANCELLED = new AtomicBoolean();
  private static final int[] OUT = new int[LENGTH];
  private static volatile boolean stop;
  private static long sum;
  private static int reached;

  private Polling() {}

  static int mix(int seed) {
    int x = seed;
    for (int k = 0; k < ROUNDS; k++) {
      x = x * 31 + (x >>> 7);
    }
    return x | 1;
  }

  static void flag() {
    long total = 0;
    int i = 0;
    for (; !stop && i < LENGTH; i++) {
      OUT[i] = mix(i);
      total += OUT[i];
    }
    sum = total;
    reached = i;
  }

  static void atomic() {
    for (int i = 0; i < LENGTH; i++) {
      if (CANCELLED.get()) {
        reached = i;
        return;
      }
      OUT[i] = mix(i);
      sum += OUT[i];
    }
  }

  static void interrupt() {
    for (int i = 0; i < LENGTH && !Thread.currentThread().isInterrupted(); i++) {
      OUT[i] = mix(i);
      sum += OUT[i];
      reached++;
    }
  }

  /** One iteration of the outer loop takes many seconds. */
  static void inner() {
    for (int half = 0; half < 2; half++) {
      for (int i = 0; i < LENGTH / 2 && !stop; i++) {
        OUT[half * (LENGTH / 2) + i] = mix(half * (LENGTH / 2) + i);
      }
    }
  }

  static void stream() {
    IntStream.range(0, LENGTH).forEach(i -> OUT[i] = checked(i));
  }

  static void setAll() {
    Arrays.setAll(OUT, Polling::checked);
  }

  private static int checked(int index) {
    if (stop) {
      throw new CancellationException();
    }
    return mix(index);
  }

  /** Takes the name of a search, and stops it at the first line of standard input. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Thread search = new Thread(() -> search(arguments[0]));
    search.start();
    System.in.read();
    stop = true;
    CANCELLED.set(true);
    search.interrupt();
    search.join();
    int done = 0;
    long total = 0;
    while (done < LENGTH && OUT[done] != 0) {
      total += OUT[done++];
    }
    boolean counts = List.of("flag", "atomic", "interrupt").contains(arguments[0]);
    boolean whole =
        done > 0
            && OUT[done - 1] == mix(done - 1)
            && Arrays.stream(OUT, done, LENGTH).allMatch(x -> x == 0);
    System.out.println(
        "early "
            + (done < LENGTH)
            + ", whole "
            + (whole && (!counts || (reached == done && sum == total))));
  }

  private static void search(String name) {
    try {
      switch (name) {
        case "flag" -> flag();
        case "atomic" -> atomic();
        case "interrupt" -> interrupt();
        case "inner" -> inner();
        case "stream" -> stream();
        default -> setAll();
      }
    } catch (CancellationException e) {
      System.out.println(
          "frames of the agent: " + Arrays.toString(e.getStackTrace()).contains("updraft"));
    }
  }
}
