package dev.updraft.dispatch;

import dev.updraft.support.Daemons;
import dev.updraft.support.MonitorFuture;
import dev.updraft.support.Waits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The threads on which loops are analysed. A time step has tens of loops, and it runs on the device
 * only when all have their plans, so a machine with cores to spare analyses several at once.
 */
final class AnalysisThreads {
  /** Passes recurse over expressions. */
  static final long STACK_BYTES = 8 << 20;

  private static final long IDLE_NANOS = 10_000_000_000L;

  /** An analysis loads classes, so it may be waiting for a lock that the waiting thread holds. */
  private static final long LONGEST_WAIT_NANOS = 20_000_000_000L;

  /** The most analyses that run at one time. */
  final int most;

  private final Runnable setUp;
  private final Deque<Runnable> queue = new ArrayDeque<>();
  private final AtomicLong finished = new AtomicLong();
  private volatile List<Thread> threads = List.of();
  private volatile long stuckAt = -1;
  private int idle;

  /** Each thread runs {@code setUp} before its first analysis. */
  AnalysisThreads(int most, Runnable setUp) {
    this.most = most;
    this.setUp = setUp;
  }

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
      if (queue.size() > idle && threads.size() < most) {
        Thread started = Daemons.of("updraft-analysis", this::serve, STACK_BYTES);
        threads = Stream.concat(threads.stream(), Stream.of(started)).toList();
        started.start();
      }
    }
    return task;
  }

  /** Waits for a task for as long as these threads make progress. */
  void await(MonitorFuture<Boolean> task) {
    for (long before = finished.get();
        before != stuckAt && !task.await(LONGEST_WAIT_NANOS);
        before = finished.get()) {
      if (finished.get() == before) {
        stuckAt = before;
      }
    }
  }

  /** Whether the caller is a class loader of the program that an analysis has called. */
  boolean isCurrentThread() {
    return threads.contains(Thread.currentThread());
  }

  private void serve() {
    setUp.run();
    while (runNext()) {
      finished.incrementAndGet();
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
      idle++;
      Waits.until(queue, () -> !queue.isEmpty(), IDLE_NANOS);
      idle--;
      if (queue.isEmpty()) {
        threads = threads.stream().filter(one -> one != Thread.currentThread()).toList();
      }
      return queue.poll();
    }
  }
}
