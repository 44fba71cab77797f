package dev.updraft.residency;

import dev.updraft.section.IndexSet;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the host's accesses of one scope safe. Takes the lock only if something has to change. */
final class Guards {
  /** So many accesses after a launch move one element each. Then the host seems to want more. */
  private static final int EXACT_MISSES = 16;

  private static final String READ = "the host read it";
  private static final String WRITTEN = "the host wrote it";
  private static final String WILL_WRITE = "the host may write it";

  private final Warehouse warehouse;

  /** The kept mirrors that this scope has stored to, each with its count of uploads before. */
  private final Map<Mirror, Integer> stored = new IdentityHashMap<>(2);

  private @Nullable Mirror lastStored;

  /** Whether the heap had no room to note some such mirror. */
  private boolean storedUnnoted;

  Guards(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** Whether {@link #read(Row, int, String)} has anything to do. Allocates nothing. */
  static boolean concernsRead(Row row, int index) {
    return index >= 0 && index < row.length && row.mirror.owes(row.base + index);
  }

  /** Notes a store, and says whether {@link #write(Row, int, String)} must come before it. */
  boolean concernsWrite(Row row, int index) {
    noteStore(row.mirror);
    return index >= 0 && index < row.length && row.mirror.knows(row.base + index);
  }

  void read(Row row, int index, String site) {
    Mirror mirror = row.mirror;
    warehouse.locked(
        () -> warehouse.courier.bringHome(mirror, around(mirror, row.base + index), site, READ));
  }

  void write(Row row, int index, String site) {
    Mirror mirror = row.mirror;
    warehouse.locked(
        () -> {
          IndexSet section = around(mirror, row.base + index);
          // The element itself is about to be overwritten, but its neighbours may not be.
          if (section.size() > 1 || !row.isSeated()) {
            warehouse.courier.bringHome(mirror, section, site, WILL_WRITE);
          }
          outdate(mirror, section, site);
        });
  }

  void read(Mirror mirror, IndexSet section, String site) {
    read(mirror, section, site, READ);
  }

  void read(Mirror mirror, IndexSet section, String site, String why) {
    if (mirror.owes(section)) {
      warehouse.locked(
          () -> warehouse.courier.bringHome(mirror, fewPieces(mirror, section), site, why));
    }
  }

  /** Before stores to any elements of a section, or none. */
  void write(Mirror mirror, IndexSet section, String site) {
    noteStore(mirror);
    if (mirror.knows(section)) {
      warehouse.locked(
          () -> {
            IndexSet wider = fewPieces(mirror, section);
            warehouse.courier.bringHome(mirror, wider, site, WILL_WRITE);
            outdate(mirror, wider, site);
          });
    }
  }

  /** Before stores to every element of a section. */
  void overwrite(Row row, int from, int to, String site) {
    Mirror mirror = row.mirror;
    IndexSet section = row.indices(from, to);
    noteStore(mirror);
    if (mirror.knows(section)) {
      warehouse.locked(() -> outdate(mirror, row.isSeated() ? section : IndexSet.EMPTY, site));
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
    for (Mirror kept = warehouse.shared.first(); storedUnnoted && kept != null; kept = kept.next) {
      kept.forgetCopies();
    }
    stored.forEach(
        (mirror, uploads) -> {
          if (mirror.uploads != uploads) {
            mirror.forgetCopies();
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
    storedUnnoted |= !warehouse.shared.isEmpty();
  }

  private void noteStore(Mirror mirror) {
    if (mirror.pledge != null && mirror != lastStored) {
      boolean known = stored.containsKey(mirror);
      if (!known && warehouse.headroom.hasRoom()) {
        stored.put(mirror, mirror.uploads);
      } else if (!known) {
        noteAnyStore();
      }
      lastStored = mirror;
    }
  }

  private static void outdate(Mirror mirror, IndexSet section, String site) {
    if (mirror.valid.intersects(section)) {
      mirror.biography.lostCopy(site, WRITTEN);
    }
    mirror.forget(section);
  }

  /** An element at first, then ever larger blocks, so that a walk over an array waits few times. */
  private static IndexSet around(Mirror mirror, long index) {
    int doublings = Math.min(40, mirror.misses++ - EXACT_MISSES);
    if (doublings < 0) {
      return IndexSet.range(index, index + 1);
    }
    long block = 256L << doublings;
    long from = index / block * block;
    return IndexSet.range(from, Math.min(mirror.length(), from + block));
  }

  /** A section at first; later with its surroundings, as for a walk over rows. */
  private static IndexSet fewPieces(Mirror mirror, IndexSet section) {
    IndexSet block = around(mirror, section.first());
    return block.size() == 1 ? section : section.union(block);
  }
}
