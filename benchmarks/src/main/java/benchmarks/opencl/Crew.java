package benchmarks.opencl;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads that copy between Java arrays and pinned memory: one on each core but the caller's.
 */
final class Crew {
  private final int size = Math.max(1, Runtime.getRuntime().availableProcessors() - 1);
  private final ForkJoinPool pool = new ForkJoinPool(size);

  int size() {
    return size;
  }

  /** Starts the jobs in their order. */
  CompletableFuture<Void> start(List<Runnable> jobs) {
    AtomicInteger next = new AtomicInteger();
    Runnable work =
        () -> {
          for (int i = next.getAndIncrement(); i < jobs.size(); i = next.getAndIncrement()) {
            jobs.get(i).run();
          }
        };
    List<CompletableFuture<Void>> workers = new ArrayList<>();
    for (int i = 0; i < Math.min(size, jobs.size()); i++) {
      workers.add(CompletableFuture.runAsync(work, pool));
    }
    return CompletableFuture.allOf(workers.toArray(CompletableFuture<?>[]::new));
  }
}
