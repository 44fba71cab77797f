package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.log.Log;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Device memory up to a limit. Buffers that are given back are kept for the next launch. */
final class BufferPool {
  /** A buffer, and the array for which it was last taken. */
  static final class Block {
    private final Device.Buffer buffer;
    private final long bytes;

    /** Null until an array has had it: the log does not tell of masks and scratch. */
    private @Nullable String array;

    private Block(Device.Buffer buffer, long bytes) {
      this.buffer = buffer;
      this.bytes = bytes;
    }

    Device.Buffer buffer() {
      return buffer;
    }
  }

  private static final int MOST_IDLE = 4096;
  private static final long SMALLEST = 256;

  private final Device device;
  private final Log log;
  private final long limit;
  private final NavigableMap<Long, ArrayDeque<Block>> idleArrays = new TreeMap<>();
  private final NavigableMap<Long, ArrayDeque<Block>> idleScratch = new TreeMap<>();
  private final Set<Block> idleByAge = new LinkedHashSet<>();
  private long idleBytes;
  private long takenBytes;
  private long peakBytes;

  BufferPool(Device device, long limit, Log log) {
    this.device = device;
    this.limit = limit;
    this.log = log;
  }

  long limit() {
    return limit;
  }

  /** Whether one buffer of this size is possible at all. */
  boolean allows(long bytes) {
    return bytes <= limit && bytes <= device.info().largestBufferBytes();
  }

  /** Whether {@link #take} would succeed. */
  boolean hasRoom(long bytes) {
    return allows(bytes) && takenBytes + bytes <= limit;
  }

  /**
   * A buffer for which there is room, for an array or else for the agent's own ends.
   *
   * @param tightly not even a little larger, as the launch needs all the room there is
   */
  Block take(long bytes, @Nullable String array, boolean tightly, String site) {
    long least = Math.max(1, bytes);
    long size = tightly || !hasRoom(sizeClass(bytes)) ? least : sizeClass(bytes);
    long most = tightly ? least : Math.max(size, least + least / 8);
    Map.Entry<Long, ArrayDeque<Block>> fitting = idle(array).ceilingEntry(least);
    Block block = fitting == null || fitting.getKey() > most ? null : fitting.getValue().getLast();
    if (block == null) {
      trim(Math.min(limit - takenBytes - size, 2 * Math.max(peakBytes, size)), site);
      block = new Block(allocate(size, site), size);
      if (array != null) {
        log.alloc(site, array, size);
      }
    } else {
      wake(block);
    }
    block.array = array;
    takenBytes += block.bytes;
    peakBytes = Math.max(peakBytes, takenBytes);
    return block;
  }

  void give(Block block, String site) {
    takenBytes -= block.bytes;
    idleBytes += block.bytes;
    idleByAge.add(block);
    idle(block.array).computeIfAbsent(block.bytes, key -> new ArrayDeque<>()).add(block);
    if (idleByAge.size() > MOST_IDLE) {
      freeOldest(site);
    }
  }

  /** Gives a buffer back to the device. */
  void free(Block block, String site) {
    takenBytes -= block.bytes;
    release(block, site);
  }

  /** Frees idle buffers until no more than so many bytes are left. */
  void trim(long bytes, String site) {
    while (idleBytes > bytes && !idleByAge.isEmpty()) {
      freeOldest(site);
    }
  }

  /** Other programs may have taken the memory that the limit counts on. */
  private Device.Buffer allocate(long bytes, String site) {
    try {
      return device.allocate(bytes);
    } catch (DeviceException e) {
      if (idleByAge.isEmpty()) {
        throw e;
      }
      trim(0, site);
      Device.Buffer buffer = device.allocate(bytes);
      log.warn(e.getMessage() + "; a lower device-memory would leave the device more room");
      return buffer;
    }
  }

  private void freeOldest(String site) {
    Block oldest = idleByAge.iterator().next();
    wake(oldest);
    release(oldest, site);
  }

  private void wake(Block block) {
    ArrayDeque<Block> fitting = Objects.requireNonNull(idle(block.array).get(block.bytes));
    if (fitting.peekLast() == block) {
      fitting.removeLast();
    } else {
      fitting.remove(block);
    }
    if (fitting.isEmpty()) {
      idle(block.array).remove(block.bytes);
    }
    idleByAge.remove(block);
    idleBytes -= block.bytes;
  }

  private void release(Block block, String site) {
    if (block.array != null) {
      log.free(site, block.array, block.bytes);
    }
    try {
      device.free(block.buffer);
    } catch (DeviceException e) {
      log.warn("device memory could not be given back: " + e.getMessage());
    }
  }

  /** Arrays and scratch do not share buffers, so that the log's allocs and frees add up. */
  private NavigableMap<Long, ArrayDeque<Block>> idle(@Nullable String array) {
    return array == null ? idleScratch : idleArrays;
  }

  /** Sixteen sizes to an octave. */
  private static long sizeClass(long bytes) {
    long step = Math.max(SMALLEST, Long.highestOneBit(bytes) / 16);
    return (Math.max(1, bytes) + step - 1) / step * step;
  }
}
