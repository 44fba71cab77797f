package programs.shapes;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Loops that count in atomics, and workers that take their indices from one. */
public final class Atomics {
  private static final int WORKERS = 3;

  private Atomics() {}

  public static String counted(double[] a) {
    AtomicInteger hits = new AtomicInteger(Integer.MAX_VALUE - 5);
    AtomicLong left = new AtomicLong(1000);
    LongAdder total = new LongAdder();
    for (int i = 0; i < a.length; i++) { // expect launch
      a[i] *= 2;
      if (a[i] > 0) {
        hits.incrementAndGet();
        total.add((long) (1000 * a[i]));
      }
      left.getAndDecrement();
    }
    return hits + " " + left + " " + total;
  }

  public static String countedInAStream(double[] a) {
    LongAdder hits = new LongAdder();
    IntStream indices = IntStream.range(0, a.length).parallel();
    indices.forEach(i -> hits.add(a[i] > 0 ? 1 : 0)); // expect launch
    return hits.toString();
  }

  public static String countedUnderTwoNames(double[] a) {
    AtomicInteger first = new AtomicInteger();
    return countedIn(a, first, first) + countedIn(a, first, new AtomicInteger());
  }

  private static String countedIn(double[] a, AtomicInteger positive, AtomicInteger large) {
    for (double value : a) { // expect launch
      positive.addAndGet(value > 0 ? 1 : 0);
      large.addAndGet(value > 0.4 ? 100 : 0);
    }
    return positive + " " + large + " ";
  }

  public static String countedUntilAnException(int[] a) {
    AtomicInteger done = new AtomicInteger();
    try {
      for (int i = 0; i < a.length; i++) { // expect exception
        a[i] = 100 / a[i];
        done.incrementAndGet();
      }
    } catch (ArithmeticException e) {
      return "stopped after " + done;
    }
    return "all " + done;
  }

  public static String countedAndRead(int[] a) {
    AtomicInteger done = new AtomicInteger();
    AtomicInteger same = done;
    for (int i = 0; i < a.length; i++) { // expect call
      done.incrementAndGet();
      a[i] = same.get();
    }
    return done.toString();
  }

  public static String countedAroundAStore(int[] a) {
    AtomicLong version = new AtomicLong();
    for (int i = 0; i < a.length; i++) { // expect shared-counter
      version.incrementAndGet();
      a[i]++;
      version.incrementAndGet();
    }
    return version.toString();
  }

  public static String numbered(int[] a) {
    AtomicInteger next = new AtomicInteger();
    for (int i = 0; i < a.length; i++) { // expect call
      a[i] = next.getAndIncrement();
    }
    return next.toString();
  }

  public static String overridden(int[] a) {
    LongAdder doubling =
        new LongAdder() {
          private static final long serialVersionUID = 1;

          @Override
          public void add(long x) {
            super.add(2 * x);
          }
        };
    for (int value : a) { // expect call
      doubling.add(value);
    }
    return doubling.toString();
  }

  public static String claimedFirst(double[][] a) throws InterruptedException {
    return shared(
        next -> {
          for (int row; (row = next.getAndIncrement()) < a.length; ) { // expect launch
            scale(a[row], row);
          }
        });
  }

  public static String claimedLast(double[][] a) throws InterruptedException {
    return shared(
        next -> {
          for (int i = next.getAndIncrement(); i < a.length; ) { // expect launch
            scale(a[i], i);
            i = next.getAndIncrement();
          }
        });
  }

  public static String claimedInChunks(float[] a) throws InterruptedException {
    return shared(
        next -> {
          while (!Thread.currentThread().isInterrupted()) { // expect launch
            int end = next.addAndGet(10);
            if (end - 10 >= a.length) {
              break;
            }
            for (int i = end - 10; i < Math.min(end, a.length); i++) {
              a[i] = a[i] * a[i] + i;
            }
          }
        });
  }

  public static String claimedWithASum(int[][] a) throws InterruptedException {
    AtomicLong total = new AtomicLong();
    String counters =
        shared(
            next -> {
              long own = 0;
              for (int row; (row = next.getAndIncrement()) < a.length; ) { // expect launch
                for (int value : a[row]) {
                  own += value * row;
                }
              }
              total.addAndGet(own);
            });
    return counters + total;
  }

  public static String claimedWithAFailure(int[] a, int[] b) throws InterruptedException {
    a[5] = -1;
    return shared(
        next -> {
          try {
            for (int i; (i = next.getAndIncrement()) < a.length; ) { // expect shared-counter
              b[i] += 1 + b.length / (a[i] + 1);
            }
          } catch (ArithmeticException e) {
            // The other workers do the rest.
          }
        });
  }

  public static String claimedAlone(float[] a) {
    AtomicInteger next = new AtomicInteger();
    for (int i; (i = next.getAndIncrement()) < a.length; ) { // expect shared-counter
      a[i] += i;
    }
    return next.toString();
  }

  private static void scale(double[] row, int by) {
    for (int i = 0; i < row.length; i++) {
      row[i] = row[i] * by + 1;
    }
  }

  private interface Worker {
    void run(AtomicInteger next);
  }

  /**
   * Runs workers on a counter of their own, several times, and gives the values that it ends with.
   */
  private static String shared(Worker worker) throws InterruptedException {
    StringBuilder ends = new StringBuilder();
    for (int round = 0; round < 4; round++) {
      AtomicInteger next = new AtomicInteger();
      Thread[] threads = new Thread[WORKERS];
      for (int i = 0; i < WORKERS; i++) {
        threads[i] = new Thread(() -> worker.run(next));
        threads[i].start();
      }
      for (Thread thread : threads) {
        thread.join();
      }
      ends.append(next).append(' ');
    }
    return ends.toString();
  }
}
