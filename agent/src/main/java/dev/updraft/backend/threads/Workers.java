package dev.updraft.backend.threads;

import dev.updraft.backend.Crew;
import dev.updraft.backend.MonitorFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The threads that run loops. They never keep the JVM from exiting. */
public final class Workers implements AutoCloseable {
  private static final long LINGER_NANOS = 100_000;

  /** Waking a parked thread takes longer than many loops' last chunk. */
  private static final int SPINS = 20_000;

  /** A part of a job. No two calls at one time have the same worker, which is below the count. */
  interface Chunk {
    void run(int worker, int chunk);
  }

  private final int count = Runtime.getRuntime().availableProcessors();
  private final Crew crew = new Crew("updraft-worker", count - 1, LINGER_NANOS);

  /** The threads that a job can have, the caller included. */
  public int count() {
    return count;
  }

  /** Runs all chunks. The caller works too, and waits for no thread that has not begun. */
  void run(int chunks, Chunk work) {
    Job job = new Job(chunks, Math.min(count, chunks), work);
    crew.add(job);
    try {
      if (chunks > 1) {
        crew.call(chunks - 1);
      }
    } catch (OutOfMemoryError e) {
      // No more threads can be started. Those that run have begun, so the job must be finished.
    }
    job.work(0);
    crew.remove(job);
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
    crew.close();
  }

  private static final class Job implements Crew.Job {
    final MonitorFuture<Boolean> done = new MonitorFuture<>();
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
