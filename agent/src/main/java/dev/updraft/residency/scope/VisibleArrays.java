package dev.updraft.residency.scope;

import dev.updraft.residency.DeviceLostError;
import dev.updraft.residency.HostArray;
import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The mirrors that one scope can see: its own, which end with it, and the kept ones. */
final class VisibleArrays {
  /** Unless every loop is launched, a smaller array is cheaper to upload than to follow. */
  private static final long SMALLEST_FOLLOWED_BYTES = 32 << 10;

  private final MemoryManager memoryManager;
  private final PresentTable shared;
  private @Nullable PresentTable local;

  /** The kept mirrors that unguarded code may read, and that launches of this scope wrote. */
  private @Nullable Set<MappedArray> owing;

  private boolean exposed;

  VisibleArrays(MemoryManager memoryManager) {
    this.memoryManager = memoryManager;
    shared = memoryManager.shared;
  }

  boolean isEmpty() {
    return !ownsAny() && shared.isEmpty();
  }

  boolean ownsAny() {
    PresentTable own = local;
    return own != null && !own.isEmpty();
  }

  /** Whether unguarded code might find something stale, or make it so. */
  boolean isExposed() {
    return exposed;
  }

  PresentTable own() {
    if (local == null) {
      local = new PresentTable(memoryManager);
    }
    return local;
  }

  @Nullable MappedRow find(@Nullable Object array) {
    MappedRow row = local == null ? null : local.find(array);
    return row != null ? row : shared.find(array);
  }

  /** Another thread may have begun to keep an array of which this scope has its own mirror. */
  @Nullable MappedRow twinOf(MappedRow row, @Nullable Object array) {
    return row.mapped.presentTable == shared ? null : shared.find(array);
  }

  /** Whether an array, or any of its rows, may have a mirror. Allocates nothing. */
  boolean mayHave(@Nullable Object array) {
    return array instanceof Object[] ? !isEmpty() : find(array) != null;
  }

  /** Needs the lock. */
  List<MappedArray> mirrors() {
    List<MappedArray> all = new ArrayList<>(own().mirrors());
    all.addAll(shared.mirrors());
    return all;
  }

  void forEachPart(HostArray array, IndexSet section, PresentTable.PartConsumer consumer) {
    if (local != null) {
      local.forEachPart(array, section, consumer);
    }
    shared.forEachPart(array, section, consumer);
  }

  /** Visits all of a primitive array, or of the rows below an array of arrays. */
  void forEachPart(@Nullable Object array, PresentTable.PartConsumer consumer) {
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
    for (MappedRow row = find(array); row != null; row = twinOf(row, array)) {
      consumer.accept(row.mapped, row.indices(0, row.length));
    }
  }

  /** Starts to follow an array before any launch has used it. */
  void follow(@Nullable Object array, boolean blank, boolean confined) {
    HostArray whole =
        memoryManager.expectsLaunches() && !isSmall(array) && memoryManager.headroom.hasRoom()
            ? HostArray.whole(array)
            : null;
    if (whole == null || whole.length() == 0) {
      return;
    }
    memoryManager.locked(
        () -> {
          MappedArray mapped = own().create(whole);
          own().expect(whole.rowCount());
          for (int r = 0; r < whole.rowCount(); r++) {
            Object row = whole.row(r);
            if (row != null && find(row) == null) {
              own().map(row, mapped, r);
            }
          }
          mapped.uniform = blank ? mapped.all() : IndexSet.EMPTY;
          mapped.confined = confined;
          exposed |= !confined;
          if (mapped.rowCount == 0) {
            own().discard(mapped, "");
          }
        });
  }

  /** Visits this scope's own mirrors that hold nothing but an array, or its rows. */
  void forEachWhole(@Nullable Object array, Consumer<MappedArray> consumer) {
    if (ownsAny()) {
      forEachPart(
          array,
          (mapped, part) -> {
            if (mapped.presentTable == local && part.size() == mapped.length()) {
              consumer.accept(mapped);
            }
          });
    }
  }

  /** Ends the own mirrors of an array that nothing can read again. */
  void discard(@Nullable Object array, boolean onlyIfConfined, String site) {
    try {
      forEachWhole(
          array,
          mapped -> {
            if (mapped.confined || !onlyIfConfined) {
              memoryManager.locked(() -> mapped.presentTable.discard(mapped, site));
            }
          });
    } catch (VirtualMachineError | LinkageError e) {
      // What is left ends with the region.
      return;
    }
  }

  /** Keeps of the arrays that other threads can reach only what the host lacks. Needs the lock. */
  void invalidateCopies(String site, String why) {
    for (MappedArray mapped = firstOwn(); mapped != null; mapped = mapped.next) {
      if (!mapped.confined) {
        mapped.forgetCopies();
        mapped.history.lostCopy(site, why);
      }
    }
  }

  void expose(MappedArray mapped) {
    mapped.confined = false;
    exposed = true;
  }

  /** Needs the lock. */
  void exposeAll() {
    for (MappedArray mapped = firstOwn(); mapped != null; mapped = mapped.next) {
      expose(mapped);
    }
  }

  /** The bytes that are current on the device. Needs the lock. */
  long heldBytes() {
    return heldBytes(firstOwn()) + heldBytes(shared.first());
  }

  /** The time that the host has spent on downloads from this scope's own mirrors. */
  long downloadNanos() {
    return local == null ? 0 : local.downloadNanos();
  }

  /** Notes that a launch has had a mirror. */
  void used(MappedArray mapped, boolean written) {
    if (mapped.lifetime == null) {
      exposed |= !mapped.confined;
    } else if (written && mapped.lifetime.isReadFreely()) {
      if (owing == null) {
        owing = new LinkedHashSet<>();
      }
      owing.add(mapped);
      exposed = true;
    }
  }

  /**
   * Brings home what unguarded code could read, under the lock. What could not come stays, so that
   * every guard on it fails too.
   *
   * @param closes the region ends, and with it all its mirrors
   */
  void leave(String site, String why, boolean closes) {
    List<MappedArray> leaving = new ArrayList<>(own().mirrors());
    leaving.removeIf(mapped -> mapped.confined);
    List<MappedArray> due = new ArrayList<>(leaving);
    due.addAll(owing == null ? List.of() : owing);
    try {
      memoryManager.coherence.updateHost(due, site, why);
    } catch (DeviceLostError e) {
      if (closes) {
        discard(leaving, site, why, true);
      }
      throw e;
    }
    discard(leaving, site, why, closes);
  }

  /**
   * Makes the host's copy of every mirror the only one, under the lock. Allocates nothing.
   *
   * @param closes the region ends, and with it all its mirrors
   */
  void evacuate(String site, boolean closes) {
    FullHeapEviction eviction = memoryManager.eviction;
    for (MappedArray mapped = firstOwn(); mapped != null; mapped = mapped.next) {
      if (!closes || !mapped.confined) {
        eviction.evacuate(mapped, site);
      }
    }
    for (MappedArray mapped = shared.first(); mapped != null; mapped = mapped.next) {
      eviction.evacuate(mapped, site);
    }
    if (closes) {
      for (MappedArray mapped = firstOwn(); mapped != null; mapped = firstOwn()) {
        eviction.end(mapped);
      }
      owing = null;
      exposed = false;
    }
  }

  private void discard(List<MappedArray> leaving, String site, String why, boolean closes) {
    for (MappedArray mapped : leaving) {
      if (!mapped.valid.isEmpty()) {
        mapped.history.lostCopy(site, why);
      }
    }
    own().discard(closes ? own().mirrors() : leaving, site);
    owing = null;
    exposed = false;
  }

  private @Nullable MappedArray firstOwn() {
    return local == null ? null : local.first();
  }

  private static long heldBytes(@Nullable MappedArray first) {
    long bytes = 0;
    for (MappedArray mapped = first; mapped != null; mapped = mapped.next) {
      bytes += (mapped.valid.size() + mapped.marked.size()) * mapped.element.bytes();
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
    return bytes < SMALLEST_FOLLOWED_BYTES && !memoryManager.launchesAlways();
  }
}
