package dev.updraft.dispatch;

import org.jspecify.annotations.Nullable;

/**
 * What entries of about one size take on the host, in nanoseconds.
 *
 * <p>Nothing tells the agent when an original loop ends. But the time until the same thread comes
 * back is no shorter, and where it is much longer the loop matters little.
 */
final class HostTimes {
  private static final double GUESSED_RATE = 0.15;
  private static final double WAKING_THREADS = 100_000;

  /** A longer loop is not left to the original just to time it. */
  private static final double LONGEST_SAMPLE = 5_000_000;

  /** The time that the JIT is given for the threads' code. */
  private static final long WARM_UP = 200_000_000;

  private static final int FIRST_SAMPLES = 3;

  /** Each per unit of work; infinite until measured. */
  private double untilNextEntry = Double.POSITIVE_INFINITY;

  private double onOneWorker = Double.POSITIVE_INFINITY;
  private double onAllWorkers = Double.POSITIVE_INFINITY;

  private long looks;
  private int threadRuns;
  private long firstThreadRun;
  private volatile @Nullable Sample open;

  /** An original loop that a thread began at some time. */
  private record Sample(long thread, long start, double work) {}

  double original(double work) {
    double estimate = Double.isFinite(onOneWorker) ? onOneWorker : GUESSED_RATE;
    double most = Double.isFinite(untilNextEntry) && !Double.isFinite(onOneWorker) ? 4 : 1;
    return work * Math.min(untilNextEntry, most * estimate);
  }

  double threads(double work, int threads) {
    if (threads == 1) {
      return Double.POSITIVE_INFINITY;
    }
    return Double.isFinite(onAllWorkers)
        ? work * onAllWorkers
        : WAKING_THREADS + original(work) / threads;
  }

  /**
   * Ends a sample, and says whether this entry is to be the next. They grow ever rarer, and come in
   * pairs, since the first finds the data in the workers' caches.
   *
   * @param entered when the entry reached the gate. The gate's own time is no part of a sample
   */
  boolean wantsSample(double work, long entered, long now) {
    Sample sample = open;
    if (sample != null && sample.thread() == Thread.currentThread().getId()) {
      untilNextEntry = Math.min(untilNextEntry, (entered - sample.start()) / sample.work());
    }
    open = null;
    looks++;
    boolean due = looks <= FIRST_SAMPLES || (looks >= 64 && Long.bitCount(looks / 2) == 1);
    if (due && original(work) < LONGEST_SAMPLE) {
      open = new Sample(Thread.currentThread().getId(), now, work);
    }
    return open != null;
  }

  boolean isSampling() {
    return open != null;
  }

  /**
   * Notes an entry that ran on threads.
   *
   * @param nanos includes the gate's own time, which an entry that is passed over does not pay
   * @param busy the sum of the times that the workers spent in the loop
   */
  void measuredThreads(double work, long nanos, long busy) {
    if (threadRuns++ == 0) {
      firstThreadRun = System.nanoTime() - nanos;
    }
    if (threadRuns > 1 && System.nanoTime() - firstThreadRun > WARM_UP) {
      onOneWorker = blend(onOneWorker, busy / work);
      onAllWorkers = blend(onAllWorkers, nanos / work);
    }
  }

  /** Threads that lost once, perhaps to a busy machine, get another turn in the end. */
  void passedOverThreads() {
    onAllWorkers *= 0.998;
  }

  private static double blend(double old, double fresh) {
    return Double.isFinite(old) ? 0.75 * old + 0.25 * Math.min(fresh, 2 * old) : fresh;
  }
}
