package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.residency.transfer.Source;
import dev.updraft.residency.transfer.Transfers;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets uploads cross the bus while a kernel runs. That kernel may still be reading their buffers,
 * so they go by the device's lane to a spare buffer, and a copy within the device is queued behind
 * the kernel. Launches use the two halves of the spare buffer by turns. Runs under the lock.
 */
final class DoubleBuffer {
  /** Less crosses the bus in about the time that the extra commands take. */
  private static final long LEAST_BYTES = 4 << 20;

  private static final long LARGEST_HALF = 512 << 20;

  /** The lane, and where the reads go that show how far the device's queue has come. */
  private record Way(Transfers lane, Device.Pinned signal) {}

  private final Coherence coherence;
  private final Device device;
  private final Transfers main;
  private final BufferPool pool;

  /** For each half, reads that end once the queue no longer uses it. */
  private final List<List<Device.Pending>> fences = List.of(new ArrayList<>(), new ArrayList<>());

  private @Nullable Way way;
  private BufferPool.@Nullable Block spare;
  private long halfBytes;
  private int half;

  /** What this launch has asked for so far, and the most that any launch has. */
  private long asked;

  private long mostAsked;
  private boolean usable;

  DoubleBuffer(Coherence coherence, SectionTransfers bus, BufferPool pool) {
    this.coherence = coherence;
    this.pool = pool;
    device = bus.device();
    main = bus.transfers();
    usable = device.lane() != device;
  }

  /** Returns false, with the buffer as it was, if the upload has to go through the queue. */
  boolean upload(Source source, Device.Buffer to, long offset, long bytes) {
    if (!usable || bytes < LEAST_BYTES || bytes > LARGEST_HALF - asked) {
      return false;
    }
    long start = half * halfBytes + asked;
    asked += bytes;
    if (spare == null || way == null || asked > halfBytes) {
      return false;
    }
    try {
      if (asked == bytes) {
        awaitFences(half);
      }
      way.lane().upload(source, spare.buffer(), start, bytes);
      way.lane().settle();
      device.copy(spare.buffer(), start, to, offset, bytes);
      fence(spare, way, half);
      return true;
    } catch (DeviceException e) {
      giveUp(e);
      return false;
    }
  }

  /** Ends the uploads of one launch, and makes room for as many in the next. */
  void turn(String site) {
    if (asked == 0) {
      return;
    }
    mostAsked = Math.max(mostAsked, asked);
    asked = 0;
    half = 1 - half;
    // Arrays have the first claim on memory, so most of what is free stays so.
    if (usable && mostAsked > halfBytes && pool.hasRoom(8 * mostAsked)) {
      release(site);
      try {
        grow(site);
      } catch (DeviceException e) {
        giveUp(e);
      }
    }
  }

  /** Gives the spare buffer back to the pool. */
  void release(String site) {
    if (spare == null) {
      return;
    }
    if (usable) {
      pool.give(spare, site);
    } else {
      // After a failure the lane may still be writing to it.
      pool.free(spare, site);
    }
    spare = null;
    halfBytes = 0;
    try {
      awaitFences(0);
      awaitFences(1);
    } catch (DeviceException e) {
      giveUp(e);
    }
  }

  private void grow(String site) {
    if (way == null) {
      way = new Way(main.lane(), device.pin(Long.BYTES));
    }
    BufferPool.Block block = pool.take(2 * mostAsked, null, false, site);
    spare = block;
    halfBytes = mostAsked;
    // Queued work may still be using the buffer for its last owner.
    fence(block, way, 0);
    fence(block, way, 1);
  }

  /** The queue is in order, so a tiny read ends when all before it has. */
  private void fence(BufferPool.Block block, Way by, int which) {
    fences.get(which).add(device.read(block.buffer(), which * halfBytes, by.signal(), 1));
  }

  private void awaitFences(int which) {
    List<Device.Pending> pending = fences.get(which);
    while (!pending.isEmpty()) {
      pending.remove(0).await();
    }
  }

  private void giveUp(DeviceException failure) {
    usable = false;
    coherence.warn(failure);
  }
}
