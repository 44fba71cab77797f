package dev.updraft.residency.transfer;

import dev.updraft.backend.Device;
import dev.updraft.backend.Device.Buffer;
import dev.updraft.support.HelperThreads;

/**
 * Copies between the host and one device. The bus is fast only for pinned memory, and several times
 * faster than one core can fill that, so a large copy is staged by several threads through a ring
 * of pinned chunks while other chunks are on the bus.
 *
 * <p>Any threads may call it; copies run one after another, in the device's queue with its kernels.
 * A source or sink is never called after its copy has returned or thrown.
 */
public final class Transfers implements AutoCloseable {
  private static final int SMALL_BYTES = 256 << 10;
  private static final int SMALL_CHUNKS = 8;
  private static final int LARGE_BYTES = 4 << 20;
  private static final int LARGE_CHUNKS = 8;

  /** So many of the large chunks are with the host's threads; the others are with the bus. */
  private static final int WINDOW = 4;

  private static final int MOST_THREADS = 16;

  /** Long enough to span a short kernel. Where kernels run on these same cores, far shorter. */
  private static final long GPU_LINGER_NANOS = 2_000_000;

  private static final long CPU_LINGER_NANOS = 100_000;

  private final Device device;
  private final PinnedRing small;
  private final PinnedRing large;
  private final HelperThreads helpers;
  private long smallTurn;
  private long largeTurn;

  /** Pins nothing and starts no thread before it is needed. */
  public Transfers(Device device) {
    this(device, defaultThreads());
  }

  /** With so many staging threads, the caller's included. */
  public Transfers(Device device, int threads) {
    this(
        device,
        new HelperThreads(
            "updraft-transfer",
            threads - 1,
            device.info().gpu() ? GPU_LINGER_NANOS : CPU_LINGER_NANOS));
  }

  private Transfers(Device device, HelperThreads helpers) {
    this.device = device;
    this.helpers = helpers;
    small = new PinnedRing(device, SMALL_CHUNKS, SMALL_BYTES);
    large = new PinnedRing(device, LARGE_CHUNKS, LARGE_BYTES);
  }

  /** Copies on the device's {@link Device#lane}, which the same threads stage. */
  public Transfers lane() {
    return new Transfers(device.lane(), helpers);
  }

  /**
   * Returns once the source has been read; the last bytes may still be in the queue. Should they
   * fail to arrive, every later download throws.
   */
  public synchronized void upload(Source source, Buffer to, long offset, long bytes) {
    requireIntact();
    if (bytes > SMALL_BYTES) {
      uploadInChunks(source, to, offset, bytes);
    } else if (bytes > 0) {
      long turn = smallTurn++;
      source.fill(PinnedRing.view(small.take(turn), 0, (int) bytes), 0);
      small.write(turn, to, offset, (int) bytes);
    }
  }

  /** Waits for the work queued so far, and returns once the sink has everything. */
  public synchronized void download(Buffer from, long offset, long bytes, Sink sink) {
    if (bytes > SMALL_BYTES) {
      downloadInChunks(from, offset, bytes, sink);
    } else if (bytes > 0) {
      // Not the next in turn: a program that reads one flag after each launch pins one chunk.
      small.read(smallTurn, from, offset, (int) bytes);
      large.settle();
      small.settle();
      sink.drain(PinnedRing.view(small.take(smallTurn), 0, (int) bytes), 0);
    }
  }

  /** Pins now the memory that copies would pin as they need it. No copy may have been made yet. */
  public void pinAll() {
    for (int turn = 0; turn < SMALL_CHUNKS; turn++) {
      small.take(turn);
    }
    for (int turn = 0; turn < LARGE_CHUNKS; turn++) {
      large.take(turn);
    }
  }

  /** Waits until every upload has arrived, and throws if one has not. */
  public synchronized void settle() {
    small.settle();
    large.settle();
  }

  /** Throws if an upload is known to have failed. Otherwise it allocates nothing. */
  public synchronized void requireIntact() {
    small.requireIntact();
    large.requireIntact();
  }

  /** Ends the threads. The pinned memory goes with the device. */
  @Override
  public void close() {
    helpers.close();
  }

  private void uploadInChunks(Source source, Buffer to, long offset, long bytes) {
    Staging staging = new Staging(bytes, LARGE_BYTES, WINDOW, source::fill);
    long count = staging.chunkCount();
    long first = largeTurn;
    largeTurn += count;
    helpers.add(staging);
    try {
      helpers.call(staging.assistants());
      long opened = 0;
      for (long chunk = 0; chunk < count; chunk++) {
        for (; opened < Math.min(count, chunk + WINDOW); opened++) {
          staging.open(opened, large.take(first + opened));
          helpers.call(staging.assistants());
        }
        staging.complete(chunk);
        large.write(first + chunk, to, offset + staging.start(chunk), staging.length(chunk));
      }
    } finally {
      staging.end();
      helpers.remove(staging);
    }
  }

  private void downloadInChunks(Buffer from, long offset, long bytes, Sink sink) {
    small.settle();
    large.settle();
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
          large.read(queued, from, offset + staging.start(queued), staging.length(queued));
        }
        if (chunk < count) {
          staging.open(chunk, large.take(chunk));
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
