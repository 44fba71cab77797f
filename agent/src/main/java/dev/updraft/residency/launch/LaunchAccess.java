package dev.updraft.residency.launch;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.IndexSets;
import dev.updraft.residency.coherence.DeviceContext;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.directory.Validity;
import dev.updraft.residency.memory.BufferPool;
import dev.updraft.residency.memory.OutOfDeviceMemory;
import dev.updraft.residency.stream.Command;
import dev.updraft.residency.transfer.SectionTransfers;
import dev.updraft.section.IndexSet;
import org.jspecify.annotations.Nullable;

/** What one launch does to one entry of the directory, through all the uses that lie in it. */
final class LaunchAccess {
  private final DeviceContext context;
  private final MappedArray mapped;
  private final Validity validity;
  private final String site;

  /** The range that the kernel may touch. */
  private IndexSet hull = IndexSet.EMPTY;

  private IndexSet copyIn = IndexSet.EMPTY;
  private IndexSet mustWrite = IndexSet.EMPTY;
  private IndexSet mayWrite = IndexSet.EMPTY;
  private boolean masked;
  private BufferPool.@Nullable Block savedData;
  private BufferPool.@Nullable Block savedMask;
  private IndexSet saved = IndexSet.EMPTY;
  private Validity.@Nullable AfterLaunch after;

  LaunchAccess(DeviceContext context, MappedArray mapped, String site) {
    this.context = context;
    this.mapped = mapped;
    this.site = site;
    validity = mapped.validity();
  }

  MappedArray mapped() {
    return mapped;
  }

  boolean writes() {
    return !mayWrite.isEmpty();
  }

  /**
   * Adds a use whose index 0 is the entry's index {@code shift}.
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
    return hull.size() * (mapped.element().bytes() + (masked ? 1 : 0));
  }

  boolean fitsOneBuffer() {
    return context.pool().allows(hull.size() * mapped.element().bytes());
  }

  boolean lacksMemory() {
    return !mapped.storage().window().containsAll(hull);
  }

  void allocate(boolean tightly) {
    context.memory().allocate(mapped, hull, tightly, site);
    if (masked) {
      context.memory().allocateMask(mapped, site);
    }
  }

  /** Uploads what the kernels read, and readies the mask and the undo copy. */
  void prepare(boolean mayFault, SectionTransfers.@Nullable Bypass bypass) {
    if (context.overlap().isDownloading(mapped, mayWrite)) {
      context.coherence().awaitDownloads(mapped);
    }
    if (validity.isFragmentedFor(
        Math.max(copyIn.complexity(), Math.max(mustWrite.complexity(), mayWrite.complexity())))) {
      defragment();
    }
    context.coherence().updateDevice(mapped, copyIn, site, bypass);
    if (mayFault) {
      save();
    }
    if (masked) {
      prepareMask();
    }
  }

  /** Computes the state for {@link #commit}, as the last step before the kernels. */
  void prepareCommit() {
    after = writes() ? validity.afterLaunch(mustWrite, mayWrite, masked) : null;
  }

  /** Records what the kernels have written. Allocates nothing. */
  void commit() {
    mapped.launched(after);
  }

  /**
   * Tells the overlap policy where the entry's last results went, or starts the download of a
   * chunk's.
   */
  void noteResults(boolean isChunk) {
    String earlier = isChunk && !writes() ? null : mapped.replaceWriter(writes() ? site : null);
    if (!isChunk && earlier != null) {
      context.policy().stayedOnDevice(earlier);
    } else if (isChunk && mapped.lifetime() == null && !mapped.isConfined()) {
      context.overlap().startDownload(mapped, mustWrite.intersect(validity.dirty()), site);
    }
  }

  /** Whether {@link #undo} can bring back everything that the kernels may have overwritten. */
  boolean canUndo() {
    return !saved.isEmpty() || !validity.isStaleOnHost(mayWrite);
  }

  void undo() {
    validity.undone(mayWrite);
    mapped.history().lostCopy(site, "a launch that wrote it was undone");
    if (!saved.isEmpty() && validity.isStaleOnHost()) {
      copySnapshot(saved, true);
    }
  }

  /** Gives back the memory of the undo copy. */
  void end() {
    if (savedData != null) {
      context.pool().give(savedData, site);
    }
    if (savedMask != null) {
      context.pool().give(savedMask, site);
    }
  }

  private void defragment() {
    String why = "loops had used it in too many pieces to follow";
    try {
      context.memory().allocateMask(mapped, site);
    } catch (OutOfDeviceMemory e) {
      context.coherence().fetch(mapped, mapped.all(), site, why);
      mapped.history().lostCopy(site, why);
      validity.forgetCopies();
      return;
    }
    context.coherence().defragment(mapped, site, why);
  }

  /** Clears the mask where it is about to get a meaning. */
  private void prepareMask() {
    IndexSet fresh =
        mayWrite.subtract(mustWrite).subtract(validity.dirty()).subtract(validity.marked());
    if (fresh.isEmpty()) {
      return;
    }
    // What is valid beforehand needs no download when the next loop reads it.
    context
        .coherence()
        .fillKnown(mapped, fresh.subtract(validity.valid()).intersect(validity.uniform()));
    IndexSet range = IndexSets.hull(fresh);
    IndexSet cleared = validity.marked().intersects(range) ? fresh : range;
    context
        .sections()
        .fill(mapped.storage().maskBuffer(), mapped.storage().origin(), 1, cleared, 0);
  }

  /** Makes sure that the launch overwrites no only copy, by a snapshot or else by a download. */
  private void save() {
    IndexSet range = IndexSets.hull(validity.staleOnHost(mayWrite));
    if (range.isEmpty()) {
      return;
    }
    boolean withMask = validity.marked().intersects(range);
    try {
      savedData = context.memory().take(range.size() * mapped.element().bytes(), site);
      savedMask = withMask ? context.memory().take(range.size(), site) : null;
    } catch (OutOfDeviceMemory e) {
      context
          .coherence()
          .fetch(
              mapped,
              mayWrite,
              site,
              "device-memory had no room for a copy from which to undo a fault");
      return;
    }
    copySnapshot(range, false);
    saved = range;
  }

  private void copySnapshot(IndexSet range, boolean back) {
    copy(mapped.storage().data(), savedData, range, mapped.element().bytes(), back);
    copy(mapped.storage().mask(), savedMask, range, 1, back);
  }

  private void copy(
      BufferPool.@Nullable Block live,
      BufferPool.@Nullable Block snapshot,
      IndexSet range,
      int width,
      boolean back) {
    if (live == null || snapshot == null) {
      return;
    }
    long offset = (range.first() - mapped.storage().origin()) * width;
    long bytes = range.size() * width;
    context.stream()
        .submit(
            back
                ? new Command.Copy(snapshot.buffer(), 0, live.buffer(), offset, bytes)
                : new Command.Copy(live.buffer(), offset, snapshot.buffer(), 0, bytes));
  }
}
