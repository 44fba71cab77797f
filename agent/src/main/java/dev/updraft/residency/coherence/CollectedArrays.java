package dev.updraft.residency.coherence;

import dev.updraft.residency.directory.MappedArray;
import dev.updraft.support.Daemons;
import dev.updraft.support.HeapHeadroom;
import dev.updraft.support.IdentityTable;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Frees the device memory of arrays that the garbage collector has taken. */
final class CollectedArrays {
  private static final String SITE = "garbage collector";

  /** A program that drops more arrays in a row will make new ones, which can reuse their memory. */
  private static final int FEW_ARRAYS = 64;

  private static final long QUIET_MILLIS = 2000;

  private final ReferenceQueue<Object> queue;
  private final HeapHeadroom headroom;
  private final Supplier<@Nullable DeviceContext> device;
  private @Nullable Thread reaper;

  /** The rows whose entries were locked by another thread. Its monitor also guards the polling. */
  private final Deque<MappedArray.Row> postponed = new ArrayDeque<>();

  /** The arrays with device memory that were collected since the last quiet period. */
  private final AtomicLong recent = new AtomicLong();

  CollectedArrays(
      ReferenceQueue<Object> queue,
      HeapHeadroom headroom,
      Supplier<@Nullable DeviceContext> device) {
    this.queue = queue;
    this.headroom = headroom;
    this.device = device;
  }

  /** Starts the thread that frees memory while the program makes no launch. */
  void start() {
    reaper = Daemons.of("updraft-reaper", this::reap);
    reaper.start();
  }

  void stop() {
    Objects.requireNonNull(reaper).interrupt();
  }

  /**
   * Frees what has been collected so far, without waiting for any thread. The heap must have room.
   */
  void release() {
    for (Reference<?> reference = poll(); reference != null; reference = poll()) {
      release(reference);
    }
  }

  /** From JDK 19 on, threads that poll a queue at once may park, which the monitor prevents. */
  private @Nullable Reference<?> poll() {
    synchronized (postponed) {
      return queue.poll();
    }
  }

  private void release(Reference<?> reference) {
    if (!(reference instanceof MappedArray.Row row)) {
      ((IdentityTable.Entry) reference).collected();
    } else if (row.mapped().tryLock()) {
      try {
        removeRow(row);
      } finally {
        row.mapped().unlock();
      }
    } else {
      synchronized (postponed) {
        postponed.add(row);
      }
    }
  }

  private void removeRow(MappedArray.Row row) {
    MappedArray mapped = row.mapped();
    row.collected();
    DeviceContext context = device.get();
    if (context != null && mapped.isRemoved() && mapped.storage().isAllocated()) {
      context.memory().release(mapped, SITE, recent.incrementAndGet() <= FEW_ARRAYS);
    }
  }

  private void retryPostponed() {
    List<MappedArray.Row> rows;
    synchronized (postponed) {
      rows = List.copyOf(postponed);
      postponed.clear();
    }
    for (MappedArray.Row row : rows) {
      row.mapped().withLock(() -> removeRow(row));
    }
  }

  private boolean hasPostponed() {
    synchronized (postponed) {
      return !postponed.isEmpty();
    }
  }

  private void reap() {
    try {
      while (true) {
        long before = recent.get();
        Reference<?> reference = queue.remove(QUIET_MILLIS);
        if (reference == null && before == 0 && !hasPostponed()) {
          continue;
        }
        while (!headroom.hasRoom()) {
          Thread.sleep(QUIET_MILLIS);
        }
        DeviceContext context = device.get();
        if (reference != null) {
          release(reference);
        } else if (recent.compareAndSet(before, 0) && before > FEW_ARRAYS && context != null) {
          context.pool().trim(0, SITE);
        }
        if (hasPostponed()) {
          retryPostponed();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
