package dev.updraft.dispatch;

import dev.updraft.support.Daemons;
import dev.updraft.support.MonitorFuture;
import dev.updraft.support.Waits;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The one thread on which loops are analysed, so that the analyses of a JVM take one core and one
 * share of heap.
 */
final class AnalysisThread {
  /** Passes recurse over expressions. */
  private static final long STACK_BYTES = 8 << 20;

  private static final long IDLE_NANOS = 10_000_000_000L;

  /** An analysis loads classes, so it may be waiting for a lock that the waiting thread holds. */
  private static final long LONGEST_WAIT_NANOS = 20_000_000_000L;

  private final Deque<Runnable> queue = new ArrayDeque<>();
  private volatile @Nullable Thread thread;
  private volatile long finished;
  private volatile long stuckAt = -1;

  /** Queues work that throws nothing. */
  MonitorFuture<Boolean> submit(Runnable work) {
    MonitorFuture<Boolean> task = new MonitorFuture<>();
    synchronized (queue) {
      queue.add(
          () -> {
            try {
              work.run();
            } finally {
              task.complete(true);
            }
          });
      queue.notifyAll();
      if (thread == null) {
        Thread started = Daemons.of("updraft-analysis", this::serve, STACK_BYTES);
        thread = started;
        started.start();
      }
    }
    return task;
  }

  /** Waits for a task for as long as this thread makes progress. */
  void await(MonitorFuture<Boolean> task) {
    for (long before = finished;
        before != stuckAt && !task.await(LONGEST_WAIT_NANOS);
        before = finished) {
      if (finished == before) {
        stuckAt = before;
      }
    }
  }

  /** Whether the caller is a class loader of the program that an analysis has called. */
  boolean isCurrentThread() {
    return Thread.currentThread() == thread;
  }

  private void serve() {
    while (runNext()) {
      finished = finished + 1;
    }
  }

  /**
   * The work holds the program's arrays, so no frame may keep it while this thread waits for more.
   */
  private boolean runNext() {
    Runnable next = next();
    if (next != null) {
      next.run();
    }
    return next != null;
  }

  private @Nullable Runnable next() {
    synchronized (queue) {
      Waits.until(queue, () -> !queue.isEmpty(), IDLE_NANOS);
      if (queue.isEmpty()) {
        thread = null;
      }
      return queue.poll();
    }
  }
}
