package dev.updraft.residency.transfer;

import dev.updraft.backend.Device.Buffer;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.support.HelperThreads;

/**
 * Copies between the host and one device. The bus is fast only for pinned memory, and several times
 * faster than one core can fill that, so a large copy is staged by several threads through a ring
 * of pinned chunks while other chunks are on the bus.
 *
 * <p>Any threads may call it at once. Each copy borrows a ring, and so waits only for its own
 * commands unless all rings are lent. A source or sink is never called after its copy has returned
 * or thrown.
 */
public final class Transfers implements AutoCloseable {
  private static final int SMALL_BYTES = 256 << 10;
  private static final int SMALL_CHUNKS = 8;
  private static final int LARGE_BYTES = 4 << 20;
  private static final int LARGE_CHUNKS = 8;

  /** So many of the large chunks are with the host's threads; the others are with the bus. */
  private static final int WINDOW = 4;

  private static final int MOST_THREADS = 16;

  /** Pinning is slow and pinned memory cannot be paged out, so there are few large rings. */
  private static final int MOST_LARGE_RINGS = 3;

  private static final int MOST_SMALL_RINGS = 16;

  /** Long enough to span a short kernel. Where kernels run on these same cores, far shorter. */
  private static final long GPU_LINGER_NANOS = 2_000_000;

  private static final long CPU_LINGER_NANOS = 100_000;

  private final CommandStream stream;
  private final Leases<PinnedRing> smallRings;
  private final Leases<PinnedRing> largeRings;
  private final HelperThreads helpers;

  /** Pins nothing and starts no thread before it is needed. */
  public Transfers(CommandStream stream) {
    this(stream, defaultThreads());
  }

  /** Stages with so many threads, the caller's included. */
  public Transfers(CommandStream stream, int threads) {
    this(
        stream,
        new HelperThreads(
            "updraft-transfer",
            threads - 1,
            stream.device().info().gpu() ? GPU_LINGER_NANOS : CPU_LINGER_NANOS));
  }

  private Transfers(CommandStream stream, HelperThreads helpers) {
    this.stream = stream;
    this.helpers = helpers;
    smallRings =
        new Leases<>(MOST_SMALL_RINGS, () -> new PinnedRing(stream, SMALL_CHUNKS, SMALL_BYTES));
    largeRings =
        new Leases<>(MOST_LARGE_RINGS, () -> new PinnedRing(stream, LARGE_CHUNKS, LARGE_BYTES));
  }

  /** Makes transfers on another stream, which the same threads stage. */
  public Transfers on(CommandStream other) {
    return new Transfers(other, helpers);
  }

  public CommandStream stream() {
    return stream;
  }

  /**
   * Returns once the source has been read; the last bytes may still be in the queue. Should they
   * fail to arrive, every later download throws.
   */
  public void upload(Source source, Buffer to, long offset, long bytes) {
    upload(source, to, offset, bytes, false);
  }

  /** As {@link #upload}, but returns only once all bytes have arrived. */
  public void uploadAndWait(Source source, Buffer to, long offset, long bytes) {
    upload(source, to, offset, bytes, true);
  }

  /** Waits for the work queued so far, and returns once the sink has everything. */
  public void download(Buffer from, long offset, long bytes, Sink sink) {
    if (bytes > SMALL_BYTES) {
      largeRings.use(ring -> downloadInChunks(ring, from, offset, bytes, sink));
    } else if (bytes > 0) {
      smallRings.use(
          ring -> {
            // The turn is not used up, so a program that reads a flag after each launch pins one
            // chunk.
            long turn = ring.reserve(0);
            ring.read(turn, from, offset, (int) bytes);
            sink.drain(PinnedRing.view(ring.take(turn), 0, (int) bytes), 0);
          });
    }
  }

  /** Pins now the memory that the copies of one thread would pin as they need it. */
  public void pinAll() {
    smallRings.use(PinnedRing::pinAll);
    largeRings.use(PinnedRing::pinAll);
  }

  /** Ends the threads. The pinned memory goes with the device. */
  @Override
  public void close() {
    helpers.close();
  }

  private void upload(Source source, Buffer to, long offset, long bytes, boolean waits) {
    stream.requireIntact();
    (bytes > SMALL_BYTES ? largeRings : smallRings)
        .use(
            ring -> {
              if (bytes > SMALL_BYTES) {
                uploadInChunks(ring, source, to, offset, bytes);
              } else if (bytes > 0) {
                long turn = ring.reserve(1);
                source.fill(PinnedRing.view(ring.take(turn), 0, (int) bytes), 0);
                ring.write(turn, to, offset, (int) bytes);
              }
              if (waits) {
                ring.settle();
              }
            });
  }

  private void uploadInChunks(PinnedRing ring, Source source, Buffer to, long offset, long bytes) {
    Staging staging = new Staging(bytes, LARGE_BYTES, WINDOW, source::fill);
    long count = staging.chunkCount();
    long first = ring.reserve(count);
    helpers.add(staging);
    try {
      helpers.call(staging.assistants());
      long opened = 0;
      for (long chunk = 0; chunk < count; chunk++) {
        for (; opened < Math.min(count, chunk + WINDOW); opened++) {
          staging.open(opened, ring.take(first + opened));
          helpers.call(staging.assistants());
        }
        staging.complete(chunk);
        ring.write(first + chunk, to, offset + staging.start(chunk), staging.length(chunk));
      }
    } finally {
      staging.end();
      helpers.remove(staging);
    }
  }

  private void downloadInChunks(PinnedRing ring, Buffer from, long offset, long bytes, Sink sink) {
    ring.settle();
    Staging staging = new Staging(bytes, LARGE_BYTES, WINDOW, sink::drain);
    long count = staging.chunkCount();
    helpers.add(staging);
    try {
      helpers.call(staging.assistants());
      long queued = 0;
      for (long chunk = 0; chunk < count + WINDOW; chunk++) {
        if (chunk >= WINDOW) {
          staging.complete(chunk - WINDOW);
        }
        for (; queued < Math.min(count, chunk + 1 + LARGE_CHUNKS - WINDOW); queued++) {
          ring.read(queued, from, offset + staging.start(queued), staging.length(queued));
        }
        if (chunk < count) {
          staging.open(chunk, ring.take(chunk));
          helpers.call(staging.assistants());
        }
      }
    } finally {
      staging.end();
      helpers.remove(staging);
    }
  }

  /** Leaves a few cores free: a copy stalls when a compiler thread displaces one of its own. */
  private static int defaultThreads() {
    int cores = Runtime.getRuntime().availableProcessors();
    return Math.min(MOST_THREADS, cores - cores / 8);
  }
}
