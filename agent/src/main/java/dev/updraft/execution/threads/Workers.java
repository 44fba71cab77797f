package dev.updraft.execution.threads;

import dev.updraft.support.HelperThreads;
import dev.updraft.support.Waits;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The threads that run loops. They never keep the JVM from exiting. */
public final class Workers implements AutoCloseable {
  /** Waking a blocked thread takes about this long, so a shorter wait is better spun. */
  private static final long LONGEST_SPIN_NANOS = 100_000;

  /**
   * Spinning uses up a container's CPU quota like work does, so it is limited to a job's time
   * divided by this.
   */
  private static final int SPIN_SHARE = 4;

  /** The order in which threads take the chunks of a job. */
  public enum ChunkOrder {
    ASCENDING,
    /**
     * Lets a test notice a dependence that the proof has missed. A short loop is often over before
     * a second thread wakes, and would then run in its own order.
     */
    DESCENDING
  }

  /** A part of a job. No two calls at one time have the same worker, which is below the count. */
  interface Chunk {
    void run(int worker, int chunk);
  }

  /** Some of the threads, the caller included. */
  interface WorkerSet {
    /** Runs all chunks. The caller works too, and waits for no thread that has not begun. */
    void run(int chunks, Chunk work);
  }

  private final int count = Runtime.getRuntime().availableProcessors();
  private final HelperThreads helpers = new HelperThreads("updraft-worker", count - 1, 0);

  private final ChunkOrder order;

  public Workers(ChunkOrder order) {
    this.order = order;
  }

  /** The threads that a job can have, the caller included. */
  public int count() {
    return count;
  }

  WorkerSet upTo(int threads) {
    return order == ChunkOrder.ASCENDING
        ? (chunks, work) -> run(chunks, threads, work)
        : (chunks, work) ->
            run(chunks, threads, (worker, chunk) -> work.run(worker, chunks - 1 - chunk));
  }

  private void run(int chunks, int threads, Chunk work) {
    Job job = new Job(chunks, Math.min(threads, chunks), work);
    long start = System.nanoTime();
    helpers.add(job);
    try {
      if (job.workers > 1) {
        helpers.call(job.workers - 1);
      }
    } catch (OutOfMemoryError e) {
      // No more threads can be started. Those that run have begun, so the job must be finished.
    }
    job.work(0);
    helpers.remove(job);
    long worked = System.nanoTime();
    // A job gets fewer threads when the program's own threads need the other cores.
    long spin = threads < count ? 0 : Math.min(LONGEST_SPIN_NANOS, (worked - start) / SPIN_SHARE);
    helpers.lingerFor(spin);
    while (!job.isDone() && System.nanoTime() - worked < spin) {
      Thread.onSpinWait();
    }
    if (!job.isDone()) {
      synchronized (job) {
        Waits.until(job, job::isDone, Long.MAX_VALUE);
      }
    }
    if (job.failure != null) {
      // Some chunks have stored their results, so running the original loop would hide the damage.
      throw new InternalError("an offloaded loop failed halfway", job.failure);
    }
  }

  @Override
  public void close() {
    helpers.close();
  }

  private static final class Job implements HelperThreads.Job {

    private final int chunks;
    private final int workers;
    private final Chunk work;
    private final AtomicInteger joined = new AtomicInteger();
    private final AtomicInteger taken = new AtomicInteger();
    private final AtomicInteger finished = new AtomicInteger();
    private volatile @Nullable Throwable failure;

    Job(int chunks, int workers, Chunk work) {
      this.chunks = chunks;
      this.workers = workers;
      this.work = work;
    }

    @Override
    public boolean workOnSlice() {
      int worker =
          taken.get() < chunks && joined.get() < workers ? joined.incrementAndGet() : workers;
      if (worker < workers) {
        work(worker);
      }
      return worker < workers;
    }

    boolean isDone() {
      return finished.get() == chunks;
    }

    void work(int worker) {
      for (int chunk = taken.getAndIncrement(); chunk < chunks; chunk = taken.getAndIncrement()) {
        try {
          work.run(worker, chunk);
        } catch (RuntimeException | Error e) {
          failure = e;
        }
        if (finished.incrementAndGet() == chunks) {
          synchronized (this) {
            notifyAll();
          }
        }
      }
    }
  }
}
