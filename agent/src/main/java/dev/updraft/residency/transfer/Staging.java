package dev.updraft.residency.transfer;

import dev.updraft.backend.Device.Pinned;
import dev.updraft.support.HelperThreads;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The host's side of one large copy. The owner opens chunks in order; it and the helper threads
 * claim slices of the open chunks, also in order, so that all threads work on the chunk that the
 * bus needs next.
 */
final class Staging implements HelperThreads.Job {
  private static final int SLICE = 128 << 10;

  /** Smaller chunks would start the bus sooner, but leave the threads too little to share. */
  private static final int FEWEST_CHUNKS = 4;

  private static final int FEWEST_SLICES_PER_CHUNK = 4;
  private static final int SPINS_PER_YIELD = 1024;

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
    slicesPerChunk =
        (int)
            Math.max(
                FEWEST_SLICES_PER_CHUNK, Math.min(largestChunk / SLICE, slices / FEWEST_CHUNKS));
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

  /** How many threads beside the owner would find enough to do. */
  int assistants() {
    return (int) Math.min(Integer.MAX_VALUE, slices / 2);
  }

  /** Works until an open chunk is finished. Throws what the work threw on any thread. */
  void complete(long chunk) {
    for (int spins = 1; unfinished.get(slot(chunk)) > 0; spins++) {
      if (spins % SPINS_PER_YIELD == 0) {
        Thread.yield();
      } else if (!workOnSlice()) {
        Thread.onSpinWait();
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

  /** Returns false if there is no slice to be had just now. */
  @Override
  public boolean workOnSlice() {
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
        work.accept(
            PinnedRing.view(chunks[slot], offset, (int) Math.min(SLICE, bytes - from)), from);
      }
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      working.decrementAndGet();
      unfinished.decrementAndGet(slot);
    }
    return true;
  }

  private int slot(long chunk) {
    return (int) (chunk % chunks.length);
  }
}
