package dev.updraft.residency;

import dev.updraft.backend.Device;
import dev.updraft.section.IndexSet;
import org.jspecify.annotations.Nullable;

/** What one launch does to one mirror, through all the uses that lie in it. */
final class Claim {
  final Mirror mirror;

  /** The range that the kernel may touch. */
  IndexSet hull = IndexSet.EMPTY;

  IndexSet copyIn = IndexSet.EMPTY;
  IndexSet mustWrite = IndexSet.EMPTY;
  IndexSet mayWrite = IndexSet.EMPTY;
  boolean masked;

  private Pool.@Nullable Block savedData;
  private Pool.@Nullable Block savedMask;
  private IndexSet saved = IndexSet.EMPTY;
  private IndexSet uniformAfter = IndexSet.EMPTY;
  private IndexSet validAfter = IndexSet.EMPTY;
  private IndexSet dirtyAfter = IndexSet.EMPTY;
  private IndexSet markedAfter = IndexSet.EMPTY;

  Claim(Mirror mirror) {
    this.mirror = mirror;
  }

  /**
   * Adds a use whose index 0 is the mirror's index {@code shift}.
   *
   * @param declared the same use with no more than the config declares
   */
  void add(Use use, Use declared, long shift) {
    // Memory follows the inferred sets, so that a broken promise cannot reach out of bounds.
    hull = Sets.hull(hull, use.hull().shift(shift));
    masked |= use.isMasked();
    copyIn = copyIn.union(declared.copyIn().shift(shift));
    mustWrite = mustWrite.union(declared.mustWrite().shift(shift));
    mayWrite = mayWrite.union(declared.mayWrite().shift(shift));
  }

  /** The least device memory with which the launch can run. */
  long bytes() {
    return hull.size() * (mirror.element.bytes() + (masked ? 1 : 0));
  }

  long complexity() {
    return Math.max(copyIn.complexity(), Math.max(mustWrite.complexity(), mayWrite.complexity()));
  }

  /** Clears the mask where it is about to get a meaning. */
  void prepareMask(Warehouse warehouse) {
    IndexSet fresh = mayWrite.subtract(mustWrite).subtract(mirror.dirty).subtract(mirror.marked);
    if (fresh.isEmpty()) {
      return;
    }
    // What is valid beforehand needs no trip home when the next loop reads it.
    warehouse.courier.synthesize(mirror, fresh.subtract(mirror.valid).intersect(mirror.uniform));
    IndexSet range = Sets.hull(fresh);
    IndexSet cleared = mirror.marked.intersects(range) ? fresh : range;
    warehouse.bus().packer().fill(mirror.maskBuffer(), mirror.window.first(), 1, cleared, 0);
  }

  /** Makes sure that the launch overwrites no only copy, by a snapshot or else a trip home. */
  void save(Warehouse warehouse, String site) {
    IndexSet range = Sets.hull(mirror.owed(mayWrite));
    if (range.isEmpty()) {
      return;
    }
    int width = mirror.element.bytes();
    boolean withMask = mirror.marked.intersects(range);
    try {
      savedData = warehouse.take(range.size() * width, site);
      savedMask = withMask ? warehouse.take(range.size(), site) : null;
    } catch (Warehouse.Full e) {
      warehouse.courier.fetch(
          mirror,
          mayWrite,
          site,
          "device-memory had no room for a copy from which to undo a fault");
      return;
    }
    copySnapshot(warehouse.bus().device(), range, false);
    saved = range;
  }

  /** Whether {@link #undo} can bring back everything that the kernels may have overwritten. */
  boolean canUndo() {
    return !saved.isEmpty() || !mirror.owes(mayWrite);
  }

  void undo(Device device, String site) {
    IndexSet spoilt = mayWrite.subtract(mirror.dirty);
    mirror.valid = mirror.valid.subtract(spoilt);
    mirror.biography.lostCopy(site, "a launch that wrote it was undone");
    if (!saved.isEmpty()) {
      copySnapshot(device, saved, true);
    }
  }

  /** Works out the mirror's sets for {@link #commit}, as the last step before the kernels. */
  void foresee() {
    uniformAfter = mirror.uniform.subtract(mayWrite);
    validAfter = mirror.valid.union(mustWrite);
    dirtyAfter = mirror.dirty.union(mustWrite);
    markedAfter =
        masked || !mirror.marked.isEmpty()
            ? mirror.marked.union(mayWrite).subtract(dirtyAfter)
            : IndexSet.EMPTY;
  }

  /** Notes what the kernels have written. Allocates nothing. */
  void commit() {
    mirror.misses = 0;
    if (!mayWrite.isEmpty()) {
      mirror.uniform = uniformAfter;
      mirror.valid = validAfter;
      mirror.dirty = dirtyAfter;
      mirror.marked = markedAfter;
    }
  }

  void end(Pool pool, String site) {
    if (savedData != null) {
      pool.give(savedData, site);
    }
    if (savedMask != null) {
      pool.give(savedMask, site);
    }
  }

  private void copySnapshot(Device device, IndexSet range, boolean back) {
    copy(device, mirror.data, savedData, range, mirror.element.bytes(), back);
    copy(device, mirror.mask, savedMask, range, 1, back);
  }

  private void copy(
      Device device,
      Pool.@Nullable Block live,
      Pool.@Nullable Block snapshot,
      IndexSet range,
      int width,
      boolean back) {
    if (live == null || snapshot == null) {
      return;
    }
    long offset = (range.first() - mirror.window.first()) * width;
    if (back) {
      device.copy(snapshot.buffer(), 0, live.buffer(), offset, range.size() * width);
    } else {
      device.copy(live.buffer(), offset, snapshot.buffer(), 0, range.size() * width);
    }
  }
}
