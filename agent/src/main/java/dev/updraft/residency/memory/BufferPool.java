package dev.updraft.residency.memory;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.log.Log;
import dev.updraft.residency.stream.CommandStream;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Device memory up to a limit. Buffers that are given back are kept for the next launch. The
 * monitor guards only the accounts: the driver is called outside it, since freeing may wait for
 * queued kernels.
 */
public final class BufferPool {
  /**
   * A buffer of the pool.
   *
   * @param array the array for which it was last taken, or null for masks and scratch memory, which
   *     the log leaves out
   */
  public record Block(Device.Buffer buffer, long bytes, @Nullable String array) {
    // Blocks are told apart by identity, which is also faster to hash.
    @Override
    public boolean equals(@Nullable Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(this);
    }
  }

  private static final int MOST_IDLE = 4096;
  private static final long SMALLEST = 256;

  private final CommandStream stream;
  private final Log log;
  private final MemoryLimit limit;
  private final long largestBuffer;
  private final NavigableMap<Long, ArrayDeque<Block>> idleArrays = new TreeMap<>();
  private final NavigableMap<Long, ArrayDeque<Block>> idleScratch = new TreeMap<>();
  private final Set<Block> idleByAge = new LinkedHashSet<>();
  private long idleBytes;
  private long takenBytes;
  private long peakBytes;

  public BufferPool(CommandStream stream, MemoryLimit limit, Log log) {
    this.stream = stream;
    this.limit = limit;
    this.log = log;
    largestBuffer = stream.device().info().largestBufferBytes();
  }

  public long limit() {
    return limit.bytes();
  }

  /** Frees the idle buffers, once all others have been given back. */
  public void close(String site) {
    trim(0, site);
    limit.close();
  }

  /** Whether one buffer of this size is possible at all. */
  public boolean allows(long bytes) {
    return bytes <= limit() && bytes <= largestBuffer;
  }

  /** Whether {@link #take} would succeed now. */
  public synchronized boolean hasRoom(long bytes) {
    return allows(bytes) && takenBytes + bytes <= limit();
  }

  /**
   * Takes a buffer, or returns null if the limit leaves no room for it.
   *
   * @param array the name of the array that it is for, or null for the agent's own use
   * @param tightly the size is not rounded up, because the launch needs all the room there is
   */
  public @Nullable Block take(long bytes, @Nullable String array, boolean tightly, String site) {
    long least = Math.max(1, bytes);
    long size;
    long mostIdle;
    synchronized (this) {
      if (!hasRoom(bytes)) {
        return null;
      }
      size = tightly || !hasRoom(sizeClass(bytes)) ? least : sizeClass(bytes);
      long most = tightly ? least : Math.max(size, least + least / 8);
      Map.Entry<Long, ArrayDeque<Block>> fitting = idle(array).ceilingEntry(least);
      if (fitting != null && fitting.getKey() <= most) {
        Block block = fitting.getValue().getLast();
        removeIdle(block);
        count(block.bytes());
        return Objects.equals(array, block.array())
            ? block
            : new Block(block.buffer(), block.bytes(), array);
      }
      mostIdle = Math.min(limit() - takenBytes - size, 2 * Math.max(peakBytes, size));
      count(size);
    }
    Block block = null;
    try {
      trim(mostIdle, site);
      block = new Block(allocate(size, site), size, array);
    } finally {
      if (block == null) {
        count(-size);
      }
    }
    if (array != null) {
      log.alloc(site, array, size);
    }
    return block;
  }

  /**
   * Keeps a buffer for reuse. Queued commands may still use it, since later ones run after them.
   */
  public void give(Block block, String site) {
    Block surplus;
    synchronized (this) {
      takenBytes -= block.bytes();
      idleBytes += block.bytes();
      idleByAge.add(block);
      idle(block.array()).computeIfAbsent(block.bytes(), key -> new ArrayDeque<>()).add(block);
      surplus = idleByAge.size() > MOST_IDLE ? removeOldest(0) : null;
    }
    if (surplus != null) {
      release(surplus, site);
    }
  }

  /** Gives a buffer back to the device. */
  public void free(Block block, String site) {
    count(-block.bytes());
    release(block, site);
  }

  /**
   * Frees idle buffers until no more than so many bytes are left, and says whether it freed any.
   */
  public boolean trim(long bytes, String site) {
    boolean freed = false;
    for (Block block = removeOldest(bytes); block != null; block = removeOldest(bytes)) {
      release(block, site);
      freed = true;
    }
    return freed;
  }

  /**
   * Other programs may have taken the memory that the limit counts on, so idle buffers give way.
   */
  private Device.Buffer allocate(long bytes, String site) {
    try {
      return stream.device().allocate(bytes);
    } catch (DeviceException e) {
      if (!trim(0, site)) {
        throw e;
      }
      Device.Buffer buffer = stream.device().allocate(bytes);
      log.warn(e.getMessage() + "; a lower device-memory would leave the device more room");
      return buffer;
    }
  }

  private synchronized void count(long taken) {
    takenBytes += taken;
    peakBytes = Math.max(peakBytes, takenBytes);
  }

  private synchronized @Nullable Block removeOldest(long mostIdle) {
    if (idleBytes <= mostIdle || idleByAge.isEmpty()) {
      return null;
    }
    Block oldest = idleByAge.iterator().next();
    removeIdle(oldest);
    return oldest;
  }

  private void removeIdle(Block block) {
    ArrayDeque<Block> fitting = Objects.requireNonNull(idle(block.array()).get(block.bytes()));
    if (fitting.peekLast() == block) {
      fitting.removeLast();
    } else {
      fitting.remove(block);
    }
    if (fitting.isEmpty()) {
      idle(block.array()).remove(block.bytes());
    }
    idleByAge.remove(block);
    idleBytes -= block.bytes();
  }

  private void release(Block block, String site) {
    if (block.array() != null) {
      log.free(site, block.array(), block.bytes());
    }
    try {
      stream.free(block.buffer());
    } catch (DeviceException e) {
      log.warn("device memory could not be given back: " + e.getMessage());
    }
  }

  /** Arrays and scratch do not share buffers, so that the log's allocs and frees add up. */
  private NavigableMap<Long, ArrayDeque<Block>> idle(@Nullable String array) {
    return array == null ? idleScratch : idleArrays;
  }

  /** Rounds up to one of sixteen sizes for each power of two, so that buffers can be reused. */
  private static long sizeClass(long bytes) {
    long step = Math.max(SMALLEST, Long.highestOneBit(bytes) / 16);
    return (Math.max(1, bytes) + step - 1) / step * step;
  }
}
