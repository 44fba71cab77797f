package dev.updraft.residency.guard;

import dev.updraft.log.Event;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.DataLifetime;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.directory.PresentTable;
import dev.updraft.section.IndexSet;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes the host's accesses of one scope safe. It locks an array only if something has to change.
 */
public final class ScopeGuards {
  private static final String READ = "the host read it";
  private static final String WRITTEN = Event.Transfer.WRITTEN;
  private static final String MAY_READ =
      "the host may read it, in code whose single accesses are not seen";
  private static final String MAY_WRITE = Event.Transfer.MAY_WRITE;
  private static final String WILL_WRITE = "the host may write it";

  private final DeviceManager devices;
  private final PresentTable shared;

  /** The kept arrays that this scope has stored to, each with its count of uploads before that. */
  private final Map<MappedArray, Integer> stored = new IdentityHashMap<>(2);

  private @Nullable MappedArray lastStored;

  /** Whether the heap had no room to note some such array. */
  private boolean storedUnnoted;

  ScopeGuards(DeviceManager devices) {
    this.devices = devices;
    shared = devices.directory().shared();
  }

  /** Whether the host may lack an element that it is about to read. Allocates nothing. */
  public static boolean concernsRead(MappedArray.Row row, int index) {
    return index >= 0
        && index < row.length()
        && row.mapped().validity().isStaleOnHost(row.base() + index);
  }

  /** Notes a store, and says whether the directory has to change before it. */
  public boolean concernsWrite(MappedArray.Row row, int index) {
    noteStore(row.mapped());
    return index >= 0
        && index < row.length()
        && row.mapped().validity().isCurrentOnDevice(row.base() + index);
  }

  void read(MappedArray.Row row, int index, String site) {
    MappedArray mapped = row.mapped();
    mapped.withLock(
        () -> devices.updateHost(mapped, around(mapped, row.base() + index, site), site, READ));
  }

  void write(MappedArray.Row row, int index, String site) {
    MappedArray mapped = row.mapped();
    mapped.withLock(
        () -> {
          IndexSet section = around(mapped, row.base() + index, site);
          // The element itself is about to be overwritten, but its neighbours may not be.
          if (section.size() > 1 || !row.isMapped()) {
            devices.updateHost(mapped, section, site, WILL_WRITE);
          }
          outdate(mapped, section, site, WRITTEN);
        });
  }

  /** Comes before reads of any elements of a section. */
  public void read(MappedArray mapped, IndexSet section, String site) {
    read(mapped, section, site, MAY_READ);
  }

  void read(MappedArray mapped, IndexSet section, String site, String why) {
    if (mapped.validity().isStaleOnHost(section)) {
      mapped.withLock(() -> devices.updateHost(mapped, widen(mapped, section, site), site, why));
    }
  }

  /** Comes before stores to any elements of a section, or to none. */
  public void write(MappedArray mapped, IndexSet section, String site) {
    write(mapped, section, site, MAY_WRITE);
  }

  void writeIfCreated(MappedArray mapped, IndexSet section, String site, String why) {
    if (DataLifetime.isCreated(mapped.lifetime())) {
      write(mapped, section, site, why);
    }
  }

  private void write(MappedArray mapped, IndexSet section, String site, String why) {
    noteStore(mapped);
    if (mapped.validity().isCurrentOnDevice(section)) {
      mapped.withLock(
          () -> {
            IndexSet wider = widen(mapped, section, site);
            devices.updateHost(mapped, wider, site, why);
            outdate(mapped, wider, site, why);
          });
    }
  }

  /**
   * Comes before stores to every element of a range, whose old values are therefore not downloaded.
   */
  public void overwrite(MappedArray.Row row, int from, int to, String site) {
    MappedArray mapped = row.mapped();
    IndexSet section = row.indices(from, to);
    noteStore(mapped);
    if (mapped.validity().isCurrentOnDevice(section)) {
      mapped.withLock(
          () -> outdate(mapped, row.isMapped() ? section : IndexSet.EMPTY, site, WRITTEN));
    }
  }

  /** Whether this scope has stored to a kept array since {@link #settleStores}. */
  public boolean hasStores() {
    return lastStored != null || storedUnnoted;
  }

  /**
   * A loop on another thread may have uploaded elements that it never reads, between this scope's
   * guard and its store. This takes such copies back, before any thread can rely on them. The
   * caller holds no array's lock.
   */
  public void settleStores() {
    if (!hasStores()) {
      return;
    }
    for (MappedArray kept = shared.first(); storedUnnoted && kept != null; kept = kept.next()) {
      kept.withLock(kept.validity()::forgetCopies);
    }
    // The lock makes an upload that is still in progress count.
    stored.forEach(
        (mapped, uploads) ->
            mapped.withLock(
                () -> {
                  if (mapped.validity().uploads() != uploads) {
                    mapped.validity().forgetCopies();
                  }
                }));
    forgetStores();
  }

  /** For when the device has no copies left that a store could have outdated. */
  void forgetStores() {
    stored.clear();
    lastStored = null;
    storedUnnoted = false;
  }

  /** Notes that the host may store to any kept array, without a guard that names it. */
  void noteAnyStore() {
    storedUnnoted |= !shared.isEmpty();
  }

  private void noteStore(MappedArray mapped) {
    if (mapped.lifetime() != null && mapped != lastStored) {
      boolean known = stored.containsKey(mapped);
      if (!known && devices.heapHasRoom()) {
        stored.put(mapped, mapped.validity().uploads());
      } else if (!known) {
        noteAnyStore();
      }
      lastStored = mapped;
    }
  }

  private static void outdate(MappedArray mapped, IndexSet section, String site, String why) {
    if (mapped.validity().valid().intersects(section)) {
      mapped.history().lostCopy(site, why);
    }
    mapped.validity().forget(section);
  }

  private IndexSet around(MappedArray mapped, long index, String site) {
    return widen(mapped, IndexSet.range(index, index + 1), site);
  }

  private IndexSet widen(MappedArray mapped, IndexSet section, String site) {
    return mapped.prefetcher(devices.directory().greedySites()).widen(section, site);
  }
}
