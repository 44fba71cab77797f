package programs;

import java.util.Arrays;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Many threads in the same and in different loops, on their own arrays and on parts of shared ones.
 * Arguments: {@code platform} or {@code virtual}, the threads, the rounds of each.
 */
public final class Crowd {
  /** The length of each thread's part of the shared array. No other loop has a multiple of it. */
  public static final int PART = 1001;

  /** So many threads share a matrix. */
  private static final int GROUP = 64;

  /** State that no other class can reach, shared under a lock. */
  public static final class Tally {
    private final int[] counts = new int[4096];

    synchronized void add(int amount) {
      for (int i = 0; i < counts.length; i++) {
        counts[i] += amount ^ i;
      }
    }

    synchronized int at(int index) {
      return counts[index];
    }
  }

  static void mix(long[] a, int from, int to, int salt) {
    for (int i = from; i < to; i++) {
      a[i] = a[i] * 31 + salt;
    }
  }

  static void raise(float[][] m, int left, int right) {
    for (int r = 0; r < m.length; r++) {
      for (int c = left; c < right; c++) {
        if (m[r][c] < r) {
          m[r][c] += 1.5f;
        }
      }
    }
  }

  static void gather(long[] from, int[] where, long[] to) {
    for (int i = 0; i < to.length; i++) {
      to[i] += from[where[i]];
    }
  }

  private static long round(int id, int round, long[] shared, float[][] matrix) {
    long[] own = new long[2000 + id % 7 * 500];
    long[] picked = new long[500];
    int[] where = new int[500];
    for (int i = 0; i < where.length; i++) {
      where[i] = (i * 37 + round) % own.length;
    }
    long seen = 0;
    for (int step = 0; step < 3; step++) {
      mix(own, 0, own.length, id);
      own[step] = round;
      gather(own, where, picked);
      mix(shared, id * PART, (id + 1) * PART, round);
      seen += shared[id * PART + step] + own[100];
      raise(matrix, id % GROUP * 3, id % GROUP * 3 + 3);
    }
    where[250] = (id + round) % 4 == 0 ? -1 : 0;
    try {
      gather(own, where, picked);
    } catch (ArrayIndexOutOfBoundsException e) {
      seen++;
    }
    return seen + Arrays.hashCode(picked);
  }

  public static void main(String[] args) throws Exception {
    ThreadFactory factory = args[0].equals("virtual") ? virtualThreads() : Thread::new;
    Thread[] threads = new Thread[Integer.parseInt(args[1])];
    int rounds = Integer.parseInt(args[2]);
    long[] shared = new long[threads.length * PART];
    float[][][] matrices = new float[threads.length / GROUP + 1][40][GROUP * 3];
    Tally tally = new Tally();
    AtomicLong sum = new AtomicLong();
    AtomicLong interrupted = new AtomicLong();
    for (int t = 0; t < threads.length; t++) {
      int id = t;
      threads[t] =
          factory.newThread(
              () -> {
                for (int round = 0; round < rounds; round++) {
                  if (round % 2 == 0) {
                    Thread.currentThread().interrupt();
                  }
                  sum.addAndGet(round(id, round, shared, matrices[id / GROUP]));
                  tally.add(id + round);
                  if (round % 2 == 0 && id % 2 == 0 && Thread.interrupted()) {
                    interrupted.incrementAndGet();
                  }
                }
              });
      threads[t].start();
    }
    for (int t = 0; t < threads.length; t++) {
      while (t % 2 == 1 && threads[t].isAlive()) {
        threads[t].interrupt();
        threads[t].join(1);
      }
      threads[t].join();
    }
    System.out.println(sum + " " + interrupted + " " + tally.at(0) + " " + tally.at(4095));
    System.out.println(Arrays.hashCode(shared) + " " + Arrays.deepHashCode(matrices));
  }

  private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory)
        Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
  }
}
