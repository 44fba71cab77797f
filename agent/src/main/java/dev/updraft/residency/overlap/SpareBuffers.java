package dev.updraft.residency.overlap;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.residency.memory.BufferPool;
import dev.updraft.residency.stream.Command;
import dev.updraft.residency.stream.CommandStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The device buffers through which overlapped copies pass. A spare buffer belongs to one queue at a
 * time, and its fence tells when the main queue has finished with it.
 */
final class SpareBuffers {
  /**
   * A spare buffer that the main queue has used last.
   *
   * @param fence ends once the main queue no longer uses it, and must be awaited
   * @param launch the number of the launch that used it
   */
  record Spare(BufferPool.Block block, CommandStream.Event fence, long launch) {}

  static final long MOST_BYTES = 1 << 30;

  /** A buffer that so many launches have not used is of the wrong size. */
  private static final int STALE_LAUNCHES = 16;

  private final CommandStream main;
  private final BufferPool pool;
  private final List<Spare> idle = new ArrayList<>();
  private final AtomicLong heldBytes = new AtomicLong();

  /** Receives the byte that a fence reads, which nothing looks at. */
  private volatile Device.@Nullable Pinned signal;

  SpareBuffers(CommandStream main, BufferPool pool) {
    this.main = main;
    this.pool = pool;
  }

  /**
   * Arrays have the first claim on memory, so spare buffers take at most a quarter of what is free.
   */
  boolean hasRoom(long bytes) {
    long held = heldBytes.get();
    return held + bytes <= MOST_BYTES && pool.hasRoom(4 * (held + bytes) - held);
  }

  BufferPool.@Nullable Block allocate(long bytes, String site) {
    BufferPool.Block block = pool.take(bytes, null, false, site);
    heldBytes.addAndGet(block == null ? 0 : block.bytes());
    return block;
  }

  /**
   * Gives a buffer back. One that is not {@code reusable} may still be in use on the copy queue.
   */
  void release(BufferPool.Block block, boolean reusable, String site) {
    heldBytes.addAndGet(-block.bytes());
    if (reusable) {
      pool.give(block, site);
    } else {
      pool.free(block, site);
    }
  }

  /**
   * Queues a download of one byte. Its event can be awaited without the commands that come later,
   * which is not so for the event of a kernel.
   */
  CommandStream.Event fence(BufferPool.Block block) {
    Device.Pinned to = signal;
    if (to == null) {
      to = main.device().pin(Long.BYTES);
      signal = to;
    }
    return main.submit(new Command.Download(block.buffer(), 0, to, 1));
  }

  /** Keeps a buffer for later uploads, behind the commands that the main queue has so far. */
  void keep(BufferPool.Block block, long launch) {
    Spare spare = new Spare(block, fence(block), launch);
    synchronized (this) {
      idle.add(spare);
    }
  }

  /** The fitting buffer that was used longest ago. One that this launch has used would stall it. */
  @Nullable Spare take(long bytes, long launch) {
    return takeFirst(
        spare ->
            spare.launch() != launch
                && bytes <= spare.block().bytes()
                && spare.block().bytes() < 2 * bytes);
  }

  void releaseStale(long launch, String site) {
    releaseIdle(spare -> spare.launch() < launch - STALE_LAUNCHES, site);
  }

  void releaseAll(String site) {
    releaseIdle(spare -> true, site);
  }

  private void releaseIdle(Predicate<Spare> which, String site) {
    DeviceException failure = null;
    for (Spare spare = takeFirst(which); spare != null; spare = takeFirst(which)) {
      release(spare.block(), true, site);
      try {
        spare.fence().await();
      } catch (DeviceException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private synchronized @Nullable Spare takeFirst(Predicate<Spare> which) {
    for (int i = 0; i < idle.size(); i++) {
      if (which.test(idle.get(i))) {
        return idle.remove(i);
      }
    }
    return null;
  }
}
