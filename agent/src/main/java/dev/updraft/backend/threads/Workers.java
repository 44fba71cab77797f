package dev.updraft.backend.threads;

import dev.updraft.backend.Daemons;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The agent's threads. They never keep the JVM from exiting, and end when idle. */
public final class Workers implements AutoCloseable {
  private static final int IDLE_SECONDS = 10;

  /** Waking a parked thread takes longer than many loops' last chunk. */
  private static final int SPINS = 20_000;

  /** A part of a job. No two calls at one time have the same worker, which is below the count. */
  interface Chunk {
    void run(int worker, int chunk);
  }

  private final int count = Runtime.getRuntime().availableProcessors();
  private final ThreadPoolExecutor pool;

  public Workers() {
    int helpers = Math.max(1, count - 1);
    pool =
        new ThreadPoolExecutor(
            helpers,
            helpers,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(4 * count),
            task -> Daemons.of("updraft-worker", task),
            new ThreadPoolExecutor.DiscardPolicy());
    pool.allowCoreThreadTimeOut(true);
  }

  /** The threads that a job can have, the caller included. */
  public int count() {
    return count;
  }

  /** Runs all chunks. The caller works too, and waits for no thread that has not begun. */
  void run(int chunks, Chunk work) {
    Job job = new Job(chunks, work);
    for (int worker = 1; worker < Math.min(count, chunks); worker++) {
      int own = worker;
      pool.execute(() -> job.work(own));
    }
    job.work(0);
    for (int spin = 0; spin < SPINS && !job.done.isDone(); spin++) {
      Thread.onSpinWait();
    }
    if (!job.done.join()) {
      // Some chunks have stored their results, so running the original loop would hide the damage.
      throw new InternalError("an offloaded loop failed halfway", job.failure);
    }
  }

  @Override
  public void close() {
    pool.shutdown();
  }

  private static final class Job {
    final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private final int chunks;
    private final Chunk work;
    private final AtomicInteger taken = new AtomicInteger();
    private final AtomicInteger finished = new AtomicInteger();
    private volatile @Nullable Throwable failure;

    Job(int chunks, Chunk work) {
      this.chunks = chunks;
      this.work = work;
    }

    void work(int worker) {
      for (int chunk = taken.getAndIncrement(); chunk < chunks; chunk = taken.getAndIncrement()) {
        try {
          work.run(worker, chunk);
        } catch (RuntimeException | Error e) {
          failure = e;
        }
        if (finished.incrementAndGet() == chunks) {
          done.complete(failure == null);
        }
      }
    }
  }
}
