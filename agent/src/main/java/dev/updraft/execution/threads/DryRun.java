package dev.updraft.execution.threads;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs new code on one thread, with results that go nowhere, until the JIT has compiled it. Code
 * that is still being profiled is several times as slow as the original loop, and threads that
 * share it fight over its counters. Times are nanoseconds.
 */
public final class DryRun {
  /** The speed is judged over this time. */
  private static final long WINDOW = 4_000_000;

  /** An interpreted piece can make a window far longer. The pause after it follows up to here. */
  private static final long LONGEST_WINDOW = 20_000_000;

  /** So many fast windows in a row end it, since some iterations of a nest may be short. */
  private static final int FAST_WINDOWS = 3;

  /** What is stored to {@link #stop}. It is not the number of any fault. */
  private static final int ENDED = -1;

  /** A piece of a loop with so much work takes a few windows in the interpreter. */
  private static final double WORK_PER_PIECE = 500_000;

  private static final int MOST_PIECES = 1 << 12;

  /** The kernels take it for their flag of faults. */
  final AtomicInteger stop = new AtomicInteger();

  private final double compiledRate;
  private final long deadline;
  private final int pause;
  private long windowStart = System.nanoTime();
  private double windowWork;
  private int fastWindows;
  private double fastestRate = Double.NaN;

  /**
   * Starts the clock.
   *
   * @param compiledRate the time for a unit of work below which the code counts as compiled
   * @param pause for how many times as long the JIT gets the core after a slow window
   */
  public DryRun(double compiledRate, long longest, int pause) {
    this.compiledRate = compiledRate;
    this.deadline = windowStart + longest;
    this.pause = pause;
  }

  /** The least time that a unit of work has taken, or NaN if it has not run for long enough. */
  public double fastestRate() {
    return fastestRate;
  }

  /** Whether it is to go on. */
  boolean isRunning() {
    return stop.get() == 0 && System.nanoTime() - deadline < 0;
  }

  /** Into how many pieces it cuts a loop. */
  static int pieces(int trips, double work) {
    return (int) Math.max(1, Math.min(Math.min(trips, MOST_PIECES), work / WORK_PER_PIECE));
  }

  /**
   * Runs the chunks of a loop with so much work on the calling thread. It takes the last and the
   * first, and then halves the gaps again and again. So the JIT has soon seen the branches that
   * only the edges take, and each window is a fair sample of the loop.
   */
  Workers.WorkerSet thread(double work) {
    return (chunks, body) -> {
      int bits = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, chunks - 1));
      run(body, chunks - 1, work / chunks);
      for (int i = 0; i < 1 << bits && stop.get() == 0; i++) {
        int chunk = Integer.reverse(i) >>> (Integer.SIZE - bits);
        if (chunk < chunks - 1) {
          run(body, chunk, work / chunks);
        }
      }
    };
  }

  private void run(Workers.Chunk body, int chunk, double work) {
    if (chunk >= 0) {
      body.run(0, chunk);
      windowWork += work;
      endWindowIfDue();
    }
  }

  private void endWindowIfDue() {
    long nanos = System.nanoTime() - windowStart;
    if (nanos < WINDOW) {
      return;
    }
    fastestRate = fastestRate < nanos / windowWork ? fastestRate : nanos / windowWork;
    boolean isFast = nanos < compiledRate * windowWork;
    fastWindows = isFast ? fastWindows + 1 : 0;
    if (fastWindows >= FAST_WINDOWS || !isRunning()) {
      stop.set(ENDED);
    } else if (!isFast) {
      LockSupport.parkNanos(pause * Math.min(nanos, LONGEST_WINDOW));
    }
    windowWork = 0;
    windowStart = System.nanoTime();
  }
}
