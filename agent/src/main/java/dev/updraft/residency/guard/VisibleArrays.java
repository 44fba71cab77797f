package dev.updraft.residency.guard;

import dev.updraft.residency.DeviceLostError;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.DataLifetime;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.directory.PresentTable;
import dev.updraft.residency.directory.Validity;
import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The entries that one scope can see: its own, which end with it, and those that a promise keeps.
 */
public final class VisibleArrays {
  /** Unless every loop is launched, a smaller array is cheaper to upload than to follow. */
  private static final long SMALLEST_FOLLOWED_BYTES = 32 << 10;

  private final DeviceManager devices;
  private final PresentTable shared;
  private @Nullable PresentTable local;

  /** The kept arrays that launches of this scope wrote, and that unguarded code may read. */
  private @Nullable Set<MappedArray> written;

  private boolean exposed;

  VisibleArrays(DeviceManager devices) {
    this.devices = devices;
    shared = devices.directory().shared();
  }

  public boolean isEmpty() {
    return !ownsAny() && shared.isEmpty();
  }

  public boolean ownsAny() {
    PresentTable own = local;
    return own != null && !own.isEmpty();
  }

  /** Whether unguarded code might find something stale, or make it so. */
  public boolean isExposed() {
    return exposed;
  }

  /** The scope's own table. */
  public PresentTable own() {
    if (local == null) {
      local = devices.directory().newTable();
    }
    return local;
  }

  public MappedArray.@Nullable Row find(@Nullable Object array) {
    MappedArray.Row row = local == null ? null : local.find(array);
    return row != null ? row : shared.find(array);
  }

  /** An array has a second row if another thread began to keep it while this scope had its own. */
  public MappedArray.@Nullable Row findNext(MappedArray.Row row, @Nullable Object array) {
    return row.mapped().lifetime() != null ? null : shared.find(array);
  }

  /** Whether an array, or any of its rows, may have an entry. Allocates nothing. */
  public boolean mayHave(@Nullable Object array) {
    return array instanceof Object[] ? !isEmpty() : find(array) != null;
  }

  /** The entries that an access to arrays which cannot be named may concern. */
  List<MappedArray> entries() {
    List<MappedArray> all = new ArrayList<>(own().entries());
    all.addAll(shared.entries());
    all.removeIf(MappedArray::isConstant);
    return all;
  }

  public void forEachPart(HostArray array, IndexSet section, PresentTable.PartConsumer consumer) {
    if (local != null) {
      local.forEachPart(array, section, consumer);
    }
    shared.forEachPart(array, section, consumer);
  }

  /** Visits all of a primitive array, or of the rows below an array of arrays. */
  public void forEachPart(@Nullable Object array, PresentTable.PartConsumer consumer) {
    if (isEmpty()) {
      return;
    }
    if (array instanceof Object[]) {
      HostArray whole = HostArray.whole(array);
      if (whole != null) {
        forEachPart(whole, whole.all(), consumer);
      }
      return;
    }
    for (MappedArray.Row row = find(array); row != null; row = findNext(row, array)) {
      consumer.accept(row.mapped(), row.indices(0, row.length()));
    }
  }

  /** Starts to follow an array before any launch has used it. */
  public void follow(@Nullable Object array, boolean zeroed, boolean confined) {
    HostArray whole =
        devices.expectsLaunches() && !isSmall(array) && devices.heapHasRoom()
            ? HostArray.whole(array)
            : null;
    if (whole == null || whole.length() == 0) {
      return;
    }
    devices.releaseCollected();
    PresentTable own = own();
    MappedArray mapped = own.newEntry(whole, devices.directory().historyOf(whole.owner()), null);
    mapped.withLock(
        () -> {
          own.add(mapped);
          own.expect(whole.rowCount());
          // A row that already has an entry stays there.
          for (int r = 0; r < whole.rowCount(); ) {
            r = own.mapRows(mapped, whole, r, whole.rowCount(), shared) + 1;
          }
          if (zeroed) {
            mapped.validity().filledOnHost(mapped.all(), 0);
          }
          if (confined) {
            mapped.confine();
          }
          exposed |= !confined;
          if (!mapped.hasRows()) {
            own.remove(mapped);
          }
        });
  }

  /** Visits this scope's own entries that hold nothing but an array, or its rows. */
  public void forEachWhole(@Nullable Object array, Consumer<MappedArray> consumer) {
    if (ownsAny()) {
      forEachPart(
          array,
          (mapped, part) -> {
            if (mapped.lifetime() == null && part.size() == mapped.length()) {
              consumer.accept(mapped);
            }
          });
    }
  }

  /** Ends the scope's own entries of an array that nothing can read again. */
  public void discard(@Nullable Object array, boolean onlyIfConfined, String site) {
    try {
      forEachWhole(
          array,
          mapped -> {
            if (mapped.isConfined() || !onlyIfConfined) {
              mapped.validity().leaveJournal();
              discard(mapped, site);
            }
          });
    } catch (VirtualMachineError | LinkageError e) {
      // What is left ends with the region.
      return;
    }
  }

  /** Keeps of the scope's arrays that other threads can reach only what the host lacks. */
  public void invalidateCopies(String site, String why) {
    for (MappedArray mapped = firstOwn(); mapped != null; mapped = mapped.next()) {
      if (!mapped.isConfined()) {
        mapped.lock();
        try {
          mapped.validity().forgetCopies();
          mapped.history().lostCopy(site, why);
        } finally {
          mapped.unlock();
        }
      }
    }
  }

  public void expose(MappedArray mapped) {
    mapped.expose();
    exposed = true;
  }

  public void exposeAll() {
    for (MappedArray mapped = firstOwn(); mapped != null; mapped = mapped.next()) {
      expose(mapped);
    }
  }

  /** Whether the device has any of the data that {@code create} keeps. Allocates nothing. */
  public boolean holdsCreated() {
    for (MappedArray mapped = shared.first(); mapped != null; mapped = mapped.next()) {
      Validity validity = mapped.validity();
      if (DataLifetime.isCreated(mapped.lifetime())
          && !(validity.valid().isEmpty() && validity.marked().isEmpty())) {
        return true;
      }
    }
    return false;
  }

  /** Roughly the bytes that are current on the device. */
  public long heldBytes() {
    return heldBytes(firstOwn()) + heldBytes(shared.first());
  }

  /** The places for rows in this scope's own entries. */
  public long ownRows() {
    long rows = 0;
    for (MappedArray mapped = firstOwn(); mapped != null; mapped = mapped.next()) {
      rows += mapped.positions();
    }
    return rows;
  }

  /** Whether any of this scope's own entries can still be exposed. */
  public boolean hasConfined() {
    MappedArray mapped = firstOwn();
    while (mapped != null && !mapped.isConfined()) {
      mapped = mapped.next();
    }
    return mapped != null;
  }

  /** The time that the host has spent on downloads from this scope's own entries. */
  long downloadNanos() {
    return local == null ? 0 : local.downloadNanos();
  }

  /** Notes that a launch of this scope uses an entry. */
  public void used(MappedArray mapped, boolean writes) {
    DataLifetime lifetime = mapped.lifetime();
    if (lifetime == null) {
      exposed |= !mapped.isConfined();
    } else if (writes && lifetime.isReadFreely()) {
      if (written == null) {
        written = new LinkedHashSet<>();
      }
      written.add(mapped);
      exposed = true;
    }
  }

  /** Downloads what another thread could read, and keeps the device's copies. */
  void publish(String site, String why) {
    publish(unconfined(), site, why);
  }

  private void publish(List<MappedArray> unconfined, String site, String why) {
    List<MappedArray> due = new ArrayList<>(unconfined);
    due.addAll(written == null ? List.of() : written);
    devices.updateHost(due, site, why);
  }

  private List<MappedArray> unconfined() {
    List<MappedArray> entries = own().entries();
    entries.removeIf(MappedArray::isConfined);
    return entries;
  }

  /**
   * Downloads what unguarded code could read. An array whose download fails keeps its entry, so
   * that every guard on it fails too.
   *
   * @param closes the region ends, and with it all its entries
   */
  void leave(String site, String why, boolean closes) {
    List<MappedArray> leaving = unconfined();
    try {
      publish(leaving, site, why);
    } catch (DeviceLostError e) {
      if (closes) {
        discard(leaving, site, why, true);
      }
      throw e;
    }
    discard(leaving, site, why, closes);
  }

  /**
   * Makes the host's copy of every entry the only one. Allocates nothing.
   *
   * @param closes the region ends, and with it all its entries
   */
  void evacuate(String site, boolean closes) {
    for (MappedArray mapped = firstOwn(); mapped != null; mapped = mapped.next()) {
      if (!closes || !mapped.isConfined()) {
        devices.evacuate(mapped, site);
      }
    }
    for (MappedArray mapped = shared.first(); mapped != null; mapped = mapped.next()) {
      devices.evacuate(mapped, site);
    }
    if (closes) {
      for (MappedArray mapped = firstOwn(); mapped != null; mapped = firstOwn()) {
        devices.removeWithoutHeap(own(), mapped);
      }
      written = null;
      exposed = false;
    }
  }

  private void discard(List<MappedArray> leaving, String site, String why, boolean closes) {
    for (MappedArray mapped : leaving) {
      if (!mapped.validity().valid().isEmpty()) {
        mapped.history().lostCopy(site, why);
      }
    }
    List<MappedArray> ending = closes ? own().entries() : leaving;
    own().prepareToRemove(ending);
    ending.forEach(mapped -> discard(mapped, site));
    written = null;
    exposed = false;
  }

  private void discard(MappedArray mapped, String site) {
    mapped.lock();
    try {
      devices.release(mapped, site, false);
      own().remove(mapped);
    } finally {
      mapped.unlock();
    }
  }

  private @Nullable MappedArray firstOwn() {
    return local == null ? null : local.first();
  }

  private static long heldBytes(@Nullable MappedArray first) {
    long bytes = 0;
    for (MappedArray mapped = first; mapped != null; mapped = mapped.next()) {
      if (!mapped.isConstant()) {
        Validity validity = mapped.validity();
        bytes += (validity.valid().size() + validity.marked().size()) * mapped.element().bytes();
      }
    }
    return bytes;
  }

  private boolean isSmall(@Nullable Object array) {
    long elements = 1;
    Object inner = array;
    while (inner instanceof Object[] rows) {
      elements *= rows.length;
      inner = rows.length == 0 || !rows.getClass().getComponentType().isArray() ? null : rows[0];
    }
    if (inner == null || !inner.getClass().isArray()) {
      return true;
    }
    long bytes = elements * Array.getLength(inner) * HostArray.elementOf(inner).bytes();
    return bytes < SMALLEST_FOLLOWED_BYTES && !devices.launchesAlways();
  }
}
