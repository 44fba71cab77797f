package dev.updraft.residency.scope;

import dev.updraft.section.IndexSet;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the host's accesses of one scope safe. Takes the lock only if something has to change. */
final class ScopeGuards {
  /** So many accesses after a launch move one element each. Then the host seems to want more. */
  private static final int EXACT_MISSES = 16;

  private static final String READ = "the host read it";
  private static final String WRITTEN = "the host wrote it";
  private static final String WILL_WRITE = "the host may write it";

  private final MemoryManager memoryManager;

  /** The kept mirrors that this scope has stored to, each with its count of uploads before. */
  private final Map<MappedArray, Integer> stored = new IdentityHashMap<>(2);

  private @Nullable MappedArray lastStored;

  /** Whether the heap had no room to note some such mirror. */
  private boolean storedUnnoted;

  ScopeGuards(MemoryManager memoryManager) {
    this.memoryManager = memoryManager;
  }

  /** Whether {@link #read(Row, int, String)} has anything to do. Allocates nothing. */
  static boolean concernsRead(MappedRow row, int index) {
    return index >= 0 && index < row.length && row.mapped.isStaleOnHost(row.base + index);
  }

  /** Notes a store, and says whether {@link #write(Row, int, String)} must come before it. */
  boolean concernsWrite(MappedRow row, int index) {
    noteStore(row.mapped);
    return index >= 0 && index < row.length && row.mapped.isCurrentOnDevice(row.base + index);
  }

  void read(MappedRow row, int index, String site) {
    MappedArray mapped = row.mapped;
    memoryManager.locked(
        () ->
            memoryManager.coherence.updateHost(
                mapped, around(mapped, row.base + index), site, READ));
  }

  void write(MappedRow row, int index, String site) {
    MappedArray mapped = row.mapped;
    memoryManager.locked(
        () -> {
          IndexSet section = around(mapped, row.base + index);
          // The element itself is about to be overwritten, but its neighbours may not be.
          if (section.size() > 1 || !row.isSeated()) {
            memoryManager.coherence.updateHost(mapped, section, site, WILL_WRITE);
          }
          outdate(mapped, section, site);
        });
  }

  void read(MappedArray mapped, IndexSet section, String site) {
    read(mapped, section, site, READ);
  }

  void read(MappedArray mapped, IndexSet section, String site, String why) {
    if (mapped.isStaleOnHost(section)) {
      memoryManager.locked(
          () -> memoryManager.coherence.updateHost(mapped, fewPieces(mapped, section), site, why));
    }
  }

  /** Before stores to any elements of a section, or none. */
  void write(MappedArray mapped, IndexSet section, String site) {
    noteStore(mapped);
    if (mapped.isCurrentOnDevice(section)) {
      memoryManager.locked(
          () -> {
            IndexSet wider = fewPieces(mapped, section);
            memoryManager.coherence.updateHost(mapped, wider, site, WILL_WRITE);
            outdate(mapped, wider, site);
          });
    }
  }

  /** Before stores to every element of a section. */
  void overwrite(MappedRow row, int from, int to, String site) {
    MappedArray mapped = row.mapped;
    IndexSet section = row.indices(from, to);
    noteStore(mapped);
    if (mapped.isCurrentOnDevice(section)) {
      memoryManager.locked(() -> outdate(mapped, row.isSeated() ? section : IndexSet.EMPTY, site));
    }
  }

  boolean hasStores() {
    return lastStored != null || storedUnnoted;
  }

  /**
   * A loop on another thread may have uploaded elements that it never reads, between this scope's
   * guard and its store. This takes such copies back, before any thread can rely on them.
   */
  void settleStores() {
    if (!hasStores()) {
      return;
    }
    for (MappedArray kept = memoryManager.shared.first();
        storedUnnoted && kept != null;
        kept = kept.next) {
      kept.forgetCopies();
    }
    stored.forEach(
        (mapped, uploads) -> {
          if (mapped.uploads != uploads) {
            mapped.forgetCopies();
          }
        });
    forgetStores();
  }

  /** For when the device has no copies left that a store could have outdated. */
  void forgetStores() {
    stored.clear();
    lastStored = null;
    storedUnnoted = false;
  }

  /** The host may store to any kept array, without a guard that names it. */
  void noteAnyStore() {
    storedUnnoted |= !memoryManager.shared.isEmpty();
  }

  private void noteStore(MappedArray mapped) {
    if (mapped.lifetime != null && mapped != lastStored) {
      boolean known = stored.containsKey(mapped);
      if (!known && memoryManager.headroom.hasRoom()) {
        stored.put(mapped, mapped.uploads);
      } else if (!known) {
        noteAnyStore();
      }
      lastStored = mapped;
    }
  }

  private static void outdate(MappedArray mapped, IndexSet section, String site) {
    if (mapped.valid.intersects(section)) {
      mapped.history.lostCopy(site, WRITTEN);
    }
    mapped.forget(section);
  }

  /** An element at first, then ever larger blocks, so that a walk over an array waits few times. */
  private static IndexSet around(MappedArray mapped, long index) {
    int doublings = Math.min(40, mapped.misses++ - EXACT_MISSES);
    if (doublings < 0) {
      return IndexSet.range(index, index + 1);
    }
    long block = 256L << doublings;
    long from = index / block * block;
    return IndexSet.range(from, Math.min(mapped.length(), from + block));
  }

  /** A section at first; later with its surroundings, as for a walk over rows. */
  private static IndexSet fewPieces(MappedArray mapped, IndexSet section) {
    IndexSet block = around(mapped, section.first());
    return block.size() == 1 ? section : section.union(block);
  }
}
