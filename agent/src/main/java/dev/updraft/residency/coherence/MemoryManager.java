package dev.updraft.residency.coherence;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.IndexSets;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.memory.BufferPool;
import dev.updraft.residency.memory.DeviceStorage;
import dev.updraft.residency.memory.LaunchAdmission;
import dev.updraft.residency.memory.OutOfDeviceMemory;
import dev.updraft.residency.overlap.OverlappedCopies;
import dev.updraft.residency.stream.Command;
import dev.updraft.residency.stream.CommandStream;
import dev.updraft.section.IndexSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives arrays their memory on one device. When it runs out, the array that a launch used longest
 * ago is evicted. A method that takes an array needs that array's lock.
 */
public final class MemoryManager {
  /** Windows start at multiples of this, which keeps a kernel's accesses aligned. */
  private static final long ALIGNMENT = 64;

  private static final String FULL = "device-memory was full, and it had been used least recently";

  private final CommandStream stream;
  private final BufferPool pool;
  private final Coherence coherence;
  private final OverlappedCopies overlap;
  private final LaunchAdmission admission;

  /** The arrays that have device memory, from the least recently used. Its monitor guards it. */
  private final Set<MappedArray> allocated = new LinkedHashSet<>();

  MemoryManager(
      CommandStream stream,
      BufferPool pool,
      Coherence coherence,
      OverlappedCopies overlap,
      LaunchAdmission admission) {
    this.stream = stream;
    this.pool = pool;
    this.coherence = coherence;
    this.overlap = overlap;
    this.admission = admission;
  }

  /** Whether the arrays of a launch would fit, with some room to spare. */
  public boolean fits(List<ArrayUse> uses, long scratchBytes) {
    long total = scratchBytes;
    for (ArrayUse use : uses) {
      long bytes = use.hull().size() * use.array().element().bytes();
      if (!pool.allows(bytes)) {
        return false;
      }
      total += bytes + (use.isMasked() ? use.hull().size() : 0);
    }
    return total <= pool.limit() / 8 * 7;
  }

  /**
   * Gives an array device memory for a range, and keeps what it has there.
   *
   * @param tightly it gets no more memory than it needs
   */
  public void allocate(MappedArray mapped, IndexSet range, boolean tightly, String site) {
    try {
      if (!mapped.storage().window().containsAll(range)) {
        widen(mapped, range, tightly, site);
      }
    } finally {
      if (mapped.storage().isAllocated()) {
        synchronized (allocated) {
          allocated.remove(mapped);
          allocated.add(mapped);
        }
      }
    }
  }

  /** Gives a mask to an array that has device memory. */
  public void allocateMask(MappedArray mapped, String site) {
    DeviceStorage storage = mapped.storage();
    if (storage.mask() == null) {
      mapped.moveTo(
          new DeviceStorage(storage.window(), storage.data(), take(storage.window().size(), site)));
    }
  }

  /** Takes scratch memory, for which arrays may be evicted, or throws {@link OutOfDeviceMemory}. */
  public BufferPool.Block take(long bytes, String site) {
    return take(bytes, null, false, site);
  }

  /** Downloads an array and takes its memory. Throws a DeviceException if the download fails. */
  public void evict(MappedArray mapped, String site, String why) {
    coherence.fetch(mapped, mapped.all(), site, why);
    mapped.history().lostCopy(site, why);
    release(mapped, site, false);
  }

  /**
   * Takes an array's memory, with whatever is in it.
   *
   * @param forGood the memory goes back to the device and not to the pool
   */
  public void release(MappedArray mapped, String site, boolean forGood) {
    coherence.awaitDownloads(mapped);
    DeviceStorage storage = mapped.releaseStorage();
    if (storage.isAllocated()) {
      synchronized (allocated) {
        allocated.remove(mapped);
      }
      giveBack(storage.data(), site, forGood);
      giveBack(storage.mask(), site, forGood);
    }
  }

  /** The arrays that have device memory, from the least recently used. */
  List<MappedArray> allocated() {
    synchronized (allocated) {
      return List.copyOf(allocated);
    }
  }

  private BufferPool.Block take(long bytes, @Nullable String array, boolean tightly, String site) {
    BufferPool.Block block = pool.take(bytes, array, tightly, site);
    if (block == null && pool.allows(bytes)) {
      // Small arrays make room for several of their kind, so that the pool has sizes to offer.
      makeRoom(bytes < pool.limit() / 256 ? 16 * bytes : bytes, site);
      block = pool.take(bytes, array, tightly, site);
    }
    if (block == null) {
      throw new OutOfDeviceMemory();
    }
    return block;
  }

  private void makeRoom(long bytes, String site) {
    overlap.releaseSpares(site);
    while (!pool.hasRoom(bytes)) {
      MappedArray victim = lockVictim();
      if (victim == null) {
        return;
      }
      try {
        if (victim.storage().isAllocated()) {
          evict(victim, site, FULL);
        }
      } finally {
        victim.unlock();
      }
    }
  }

  /**
   * Locks the least recently used array that the calling launch does not need. An array that
   * another thread is using is waited for only by a launch that runs alone, which cannot deadlock.
   */
  private @Nullable MappedArray lockVictim() {
    MappedArray busy = null;
    synchronized (allocated) {
      for (MappedArray mapped : allocated) {
        if (!mapped.tryLock()) {
          busy = busy == null ? mapped : busy;
        } else if (mapped.isPinned()) {
          mapped.unlock();
        } else {
          return mapped;
        }
      }
    }
    if (busy == null || !admission.isAlone()) {
      return null;
    }
    busy.lock();
    return busy;
  }

  private void giveBack(BufferPool.@Nullable Block block, String site, boolean forGood) {
    if (block != null && forGood) {
      pool.free(block, site);
    } else if (block != null) {
      pool.give(block, site);
    }
  }

  private void widen(MappedArray mapped, IndexSet range, boolean tightly, String site) {
    int width = mapped.element().bytes();
    DeviceStorage old = mapped.storage();
    IndexSet marked = mapped.validity().marked();
    IndexSet kept = IndexSets.hull(mapped.validity().valid(), marked);
    IndexSet needed = IndexSets.hull(kept, range);
    IndexSet generous = withSlack(mapped, needed);
    // A generous window is worth neither an eviction nor the room of the launch's other arrays.
    IndexSet window = !tightly && pool.hasRoom(2 * generous.size() * width) ? generous : needed;
    BufferPool.Block data = take(window.size() * width, mapped.name(), tightly, site);
    BufferPool.Block mask = null;
    try {
      copy(old.data(), old.window(), data, window, kept, width);
      if (!marked.isEmpty()) {
        mask = take(window.size(), site);
        copy(old.mask(), old.window(), mask, window, IndexSets.hull(marked), 1);
      }
    } catch (RuntimeException e) {
      giveBack(data, site, false);
      giveBack(mask, site, false);
      throw e;
    }
    mapped.moveTo(new DeviceStorage(window, data, mask));
    giveBack(old.data(), site, false);
    giveBack(old.mask(), site, false);
  }

  /** A window that a loop which moves along an array will outgrow only a few times. */
  private static IndexSet withSlack(MappedArray mapped, IndexSet needed) {
    if (needed.size() >= mapped.length() / 2) {
      return mapped.all();
    }
    long margin = mapped.storage().isAllocated() ? needed.size() / 2 : 0;
    long from = Math.max(0, needed.first() - margin) / ALIGNMENT * ALIGNMENT;
    return IndexSet.range(from, Math.min(mapped.length(), needed.end() + margin));
  }

  private void copy(
      BufferPool.@Nullable Block from,
      IndexSet oldWindow,
      BufferPool.Block to,
      IndexSet window,
      IndexSet range,
      int width) {
    if (from != null && !range.isEmpty()) {
      long source = (range.first() - oldWindow.first()) * width;
      long target = (range.first() - window.first()) * width;
      stream.submit(
          new Command.Copy(from.buffer(), source, to.buffer(), target, range.size() * width));
    }
  }
}
