package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.IndexSets;
import dev.updraft.section.IndexSet;
import org.jspecify.annotations.Nullable;

/** What one launch does to one mirror, through all the uses that lie in it. */
final class LaunchAccess {
  final MappedArray mapped;

  /** The range that the kernel may touch. */
  IndexSet hull = IndexSet.EMPTY;

  IndexSet copyIn = IndexSet.EMPTY;
  IndexSet mustWrite = IndexSet.EMPTY;
  IndexSet mayWrite = IndexSet.EMPTY;
  boolean masked;

  private BufferPool.@Nullable Block savedData;
  private BufferPool.@Nullable Block savedMask;
  private IndexSet saved = IndexSet.EMPTY;
  private IndexSet uniformAfter = IndexSet.EMPTY;
  private IndexSet validAfter = IndexSet.EMPTY;
  private IndexSet dirtyAfter = IndexSet.EMPTY;
  private IndexSet markedAfter = IndexSet.EMPTY;

  LaunchAccess(MappedArray mapped) {
    this.mapped = mapped;
  }

  /**
   * Adds a use whose index 0 is the mirror's index {@code shift}.
   *
   * @param declared the same use with no more than the config declares
   */
  void add(ArrayUse use, ArrayUse declared, long shift) {
    // Memory follows the inferred sets, so that a broken promise cannot reach out of bounds.
    hull = IndexSets.hull(hull, use.hull().shift(shift));
    masked |= use.isMasked();
    copyIn = copyIn.union(declared.copyIn().shift(shift));
    mustWrite = mustWrite.union(declared.mustWrite().shift(shift));
    mayWrite = mayWrite.union(declared.mayWrite().shift(shift));
  }

  /** The least device memory with which the launch can run. */
  long bytes() {
    return hull.size() * (mapped.element.bytes() + (masked ? 1 : 0));
  }

  long complexity() {
    return Math.max(copyIn.complexity(), Math.max(mustWrite.complexity(), mayWrite.complexity()));
  }

  /** Clears the mask where it is about to get a meaning. */
  void prepareMask(MemoryManager memoryManager) {
    IndexSet fresh = mayWrite.subtract(mustWrite).subtract(mapped.dirty).subtract(mapped.marked);
    if (fresh.isEmpty()) {
      return;
    }
    // What is valid beforehand needs no trip home when the next loop reads it.
    memoryManager.coherence.synthesize(
        mapped, fresh.subtract(mapped.valid).intersect(mapped.uniform));
    IndexSet range = IndexSets.hull(fresh);
    IndexSet cleared = mapped.marked.intersects(range) ? fresh : range;
    memoryManager.bus().packer().fill(mapped.maskBuffer(), mapped.window.first(), 1, cleared, 0);
  }

  /** Makes sure that the launch overwrites no only copy, by a snapshot or else a trip home. */
  void save(MemoryManager memoryManager, String site) {
    IndexSet range = IndexSets.hull(mapped.staleOnHost(mayWrite));
    if (range.isEmpty()) {
      return;
    }
    int width = mapped.element.bytes();
    boolean withMask = mapped.marked.intersects(range);
    try {
      savedData = memoryManager.take(range.size() * width, site);
      savedMask = withMask ? memoryManager.take(range.size(), site) : null;
    } catch (MemoryManager.OutOfDeviceMemory e) {
      memoryManager.coherence.fetch(
          mapped,
          mayWrite,
          site,
          "device-memory had no room for a copy from which to undo a fault");
      return;
    }
    copySnapshot(memoryManager.bus().device(), range, false);
    saved = range;
  }

  /** Whether {@link #undo} can bring back everything that the kernels may have overwritten. */
  boolean canUndo() {
    return !saved.isEmpty() || !mapped.isStaleOnHost(mayWrite);
  }

  void undo(Device device, String site) {
    IndexSet spoilt = mayWrite.subtract(mapped.dirty);
    mapped.valid = mapped.valid.subtract(spoilt);
    mapped.history.lostCopy(site, "a launch that wrote it was undone");
    if (!saved.isEmpty()) {
      copySnapshot(device, saved, true);
    }
  }

  /** Works out the mirror's sets for {@link #commit}, as the last step before the kernels. */
  void foresee() {
    uniformAfter = mapped.uniform.subtract(mayWrite);
    validAfter = mapped.valid.union(mustWrite);
    dirtyAfter = mapped.dirty.union(mustWrite);
    markedAfter =
        masked || !mapped.marked.isEmpty()
            ? mapped.marked.union(mayWrite).subtract(dirtyAfter)
            : IndexSet.EMPTY;
  }

  /** Notes what the kernels have written. Allocates nothing. */
  void commit() {
    mapped.misses = 0;
    if (!mayWrite.isEmpty()) {
      mapped.uniform = uniformAfter;
      mapped.valid = validAfter;
      mapped.dirty = dirtyAfter;
      mapped.marked = markedAfter;
    }
  }

  void end(BufferPool pool, String site) {
    if (savedData != null) {
      pool.give(savedData, site);
    }
    if (savedMask != null) {
      pool.give(savedMask, site);
    }
  }

  private void copySnapshot(Device device, IndexSet range, boolean back) {
    copy(device, mapped.data, savedData, range, mapped.element.bytes(), back);
    copy(device, mapped.mask, savedMask, range, 1, back);
  }

  private void copy(
      Device device,
      BufferPool.@Nullable Block live,
      BufferPool.@Nullable Block snapshot,
      IndexSet range,
      int width,
      boolean back) {
    if (live == null || snapshot == null) {
      return;
    }
    long offset = (range.first() - mapped.window.first()) * width;
    if (back) {
      device.copy(snapshot.buffer(), 0, live.buffer(), offset, range.size() * width);
    } else {
      device.copy(live.buffer(), offset, snapshot.buffer(), 0, range.size() * width);
    }
  }
}
