package dev.updraft.transfer;

import dev.updraft.backend.Device.Pinned;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The host's side of one large copy. The owner opens chunks in order; it and the crew claim slices
 * of the open chunks, also in order, so that all threads work on the chunk that the bus needs next.
 */
final class Staging {
  static final int SLICE = 128 << 10;

  /** A wait longer than this is for a kernel and not for the bus, so spinning would be a waste. */
  private static final long SPIN_NANOS = 300_000;

  private final long bytes;
  private final int slicesPerChunk;
  private final long slices;
  private final ObjLongConsumer<ByteBuffer> work;
  private final Pinned[] chunks;
  private final AtomicLongArray unfinished;
  private final AtomicLong claimed = new AtomicLong();
  private final AtomicInteger working = new AtomicInteger();
  private volatile long opened;
  private volatile boolean ended;
  private volatile @Nullable Throwable failure;

  /** At most {@code window} chunks may be open and unfinished at a time. */
  Staging(long bytes, int largestChunk, int window, ObjLongConsumer<ByteBuffer> work) {
    this.bytes = bytes;
    this.work = work;
    slices = (bytes + SLICE - 1) / SLICE;
    slicesPerChunk = (int) Math.max(4, Math.min(largestChunk / SLICE, slices / 8));
    chunks = new Pinned[window];
    unfinished = new AtomicLongArray(window);
  }

  long chunkCount() {
    return (slices + slicesPerChunk - 1) / slicesPerChunk;
  }

  long start(long chunk) {
    return chunk * slicesPerChunk * SLICE;
  }

  int length(long chunk) {
    return (int) (Math.min(bytes, start(chunk + 1)) - start(chunk));
  }

  /** Hands the next chunk to whoever has time. */
  void open(long chunk, Pinned memory) {
    long end = Math.min(slices, (chunk + 1) * slicesPerChunk);
    chunks[slot(chunk)] = memory;
    unfinished.set(slot(chunk), end - chunk * slicesPerChunk);
    opened = end;
  }

  /** Calls in up to so many threads. Each wakes others, since waking a thread takes a while. */
  void recruit(Executor crew, int threads) {
    int wanted = (int) Math.min(threads, (slices - claimed.get()) / 2);
    if (wanted > 0 && !ended) {
      crew.execute(
          () -> {
            recruit(crew, wanted / 2);
            recruit(crew, (wanted - 1) / 2);
            assist();
          });
    }
  }

  /** Works until an open chunk is finished. Throws what the work threw on any thread. */
  void complete(long chunk) {
    while (unfinished.get(slot(chunk)) > 0) {
      if (!workOnSlice()) {
        Thread.yield();
      }
    }
    Throwable thrown = failure;
    if (thrown instanceof Error error) {
      throw error;
    }
    if (thrown instanceof RuntimeException exception) {
      throw exception;
    }
  }

  /** After this, no thread touches the chunks or the program's data. */
  void end() {
    ended = true;
    while (working.get() > 0) {
      Thread.yield();
    }
  }

  private void assist() {
    long lastWork = System.nanoTime();
    while (!ended && claimed.get() < slices) {
      if (claimed.get() < opened) {
        workOnSlice();
        lastWork = System.nanoTime();
      } else if (System.nanoTime() - lastWork < SPIN_NANOS) {
        Thread.yield();
      } else {
        LockSupport.parkNanos(SPIN_NANOS);
      }
    }
  }

  private boolean workOnSlice() {
    long slice = claimed.get();
    if (slice >= opened || !claimed.compareAndSet(slice, slice + 1)) {
      return false;
    }
    int slot = slot(slice / slicesPerChunk);
    working.incrementAndGet();
    try {
      if (!ended) {
        long from = slice * SLICE;
        int offset = (int) (slice % slicesPerChunk) * SLICE;
        work.accept(Ring.view(chunks[slot], offset, (int) Math.min(SLICE, bytes - from)), from);
      }
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      unfinished.decrementAndGet(slot);
      working.decrementAndGet();
    }
    return true;
  }

  private int slot(long chunk) {
    return (int) (chunk % chunks.length);
  }
}
