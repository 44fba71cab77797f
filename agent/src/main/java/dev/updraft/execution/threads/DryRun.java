package dev.updraft.execution.threads;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs new code on one thread, with results that go nowhere, until the JIT has compiled it. Threads
 * that share code which is still being profiled fight over its counters, and are together slower
 * than one. Times are nanoseconds.
 */
public final class DryRun {
  /**
   * The speed is judged over this time. After each such window the JIT gets the core for as long.
   */
  private static final long WINDOW = 4_000_000;

  /** So many fast windows in a row end it, since the first iterations of a nest may be short. */
  private static final int FAST_WINDOWS = 3;

  /** What is stored to {@link #stop}. It is not the number of any fault. */
  private static final int ENDED = -1;

  /** The kernels take it for their flag of faults. */
  final AtomicInteger stop = new AtomicInteger();

  private final double compiledRate;
  private final long deadline;
  private long windowStart = System.nanoTime();
  private double windowWork;
  private int fastWindows;

  /**
   * Starts the clock.
   *
   * @param compiledRate the time for a unit of work below which the code counts as compiled
   */
  public DryRun(double compiledRate, long longest) {
    this.compiledRate = compiledRate;
    this.deadline = windowStart + longest;
  }

  /** Whether it is to go on. */
  boolean isRunning() {
    return stop.get() == 0 && System.nanoTime() - deadline < 0;
  }

  /** Runs the chunks of a loop with so much work on the calling thread. */
  Workers.WorkerSet thread(double work) {
    return (chunks, body) -> {
      for (int chunk = 0; chunk < chunks && stop.get() == 0; chunk++) {
        body.run(0, chunk);
        windowWork += work / chunks;
        endWindowIfDue();
      }
    };
  }

  private void endWindowIfDue() {
    long nanos = System.nanoTime() - windowStart;
    if (nanos < WINDOW) {
      return;
    }
    fastWindows = nanos < compiledRate * windowWork ? fastWindows + 1 : 0;
    if (fastWindows >= FAST_WINDOWS || !isRunning()) {
      stop.set(ENDED);
    } else if (fastWindows == 0) {
      LockSupport.parkNanos(WINDOW);
    }
    windowWork = 0;
    windowStart = System.nanoTime();
  }
}
