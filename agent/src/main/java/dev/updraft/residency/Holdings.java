package dev.updraft.residency;

import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The mirrors that one scope can see: its own, which end with it, and the kept ones. */
final class Holdings {
  /** Unless every loop is launched, a smaller array is cheaper to upload than to follow. */
  private static final long SMALLEST_FOLLOWED_BYTES = 32 << 10;

  private final Warehouse warehouse;
  private final Shelf shared;
  private @Nullable Shelf local;

  /** The kept mirrors that unguarded code may read, and that launches of this scope wrote. */
  private @Nullable Set<Mirror> owing;

  private boolean exposed;

  Holdings(Warehouse warehouse) {
    this.warehouse = warehouse;
    shared = warehouse.shared;
  }

  boolean isEmpty() {
    return !ownsAny() && shared.isEmpty();
  }

  boolean ownsAny() {
    Shelf own = local;
    return own != null && !own.isEmpty();
  }

  /** Whether unguarded code might find something stale, or make it so. */
  boolean isExposed() {
    return exposed;
  }

  Shelf own() {
    if (local == null) {
      local = new Shelf(warehouse);
    }
    return local;
  }

  @Nullable Row find(@Nullable Object array) {
    Row row = local == null ? null : local.find(array);
    return row != null ? row : shared.find(array);
  }

  /** Another thread may have begun to keep an array of which this scope has its own mirror. */
  @Nullable Row twinOf(Row row, @Nullable Object array) {
    return row.mirror.shelf == shared ? null : shared.find(array);
  }

  /** Whether an array, or any of its rows, may have a mirror. Allocates nothing. */
  boolean mayHave(@Nullable Object array) {
    return array instanceof Object[] ? !isEmpty() : find(array) != null;
  }

  /** Needs the lock. */
  List<Mirror> mirrors() {
    List<Mirror> all = new ArrayList<>(own().mirrors());
    all.addAll(shared.mirrors());
    return all;
  }

  void forEachPart(HostArray array, IndexSet section, Shelf.PartConsumer consumer) {
    if (local != null) {
      local.forEachPart(array, section, consumer);
    }
    shared.forEachPart(array, section, consumer);
  }

  /** Visits all of a primitive array, or of the rows below an array of arrays. */
  void forEachPart(@Nullable Object array, Shelf.PartConsumer consumer) {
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
    for (Row row = find(array); row != null; row = twinOf(row, array)) {
      consumer.accept(row.mirror, row.indices(0, row.length));
    }
  }

  /** Starts to follow an array before any launch has used it. */
  void follow(@Nullable Object array, boolean blank, boolean confined) {
    HostArray whole =
        warehouse.expectsLaunches() && !isSmall(array) && warehouse.headroom.hasRoom()
            ? HostArray.whole(array)
            : null;
    if (whole == null || whole.length() == 0) {
      return;
    }
    warehouse.locked(
        () -> {
          Mirror mirror = own().create(whole);
          own().expect(whole.rowCount());
          for (int r = 0; r < whole.rowCount(); r++) {
            Object row = whole.row(r);
            if (row != null && find(row) == null) {
              own().seat(row, mirror, r);
            }
          }
          mirror.uniform = blank ? mirror.all() : IndexSet.EMPTY;
          mirror.confined = confined;
          exposed |= !confined;
          if (mirror.rowCount == 0) {
            own().discard(mirror, "");
          }
        });
  }

  /** Visits this scope's own mirrors that hold nothing but an array, or its rows. */
  void forEachWhole(@Nullable Object array, Consumer<Mirror> consumer) {
    if (ownsAny()) {
      forEachPart(
          array,
          (mirror, part) -> {
            if (mirror.shelf == local && part.size() == mirror.length()) {
              consumer.accept(mirror);
            }
          });
    }
  }

  /** Ends the own mirrors of an array that nothing can read again. */
  void discard(@Nullable Object array, boolean onlyIfConfined, String site) {
    try {
      forEachWhole(
          array,
          mirror -> {
            if (mirror.confined || !onlyIfConfined) {
              warehouse.locked(() -> mirror.shelf.discard(mirror, site));
            }
          });
    } catch (VirtualMachineError | LinkageError e) {
      // What is left ends with the region.
      return;
    }
  }

  /** Keeps of the arrays that other threads can reach only what the host lacks. Needs the lock. */
  void invalidateCopies(String site, String why) {
    for (Mirror mirror = firstOwn(); mirror != null; mirror = mirror.next) {
      if (!mirror.confined) {
        mirror.forgetCopies();
        mirror.biography.lostCopy(site, why);
      }
    }
  }

  void expose(Mirror mirror) {
    mirror.confined = false;
    exposed = true;
  }

  /** Needs the lock. */
  void exposeAll() {
    for (Mirror mirror = firstOwn(); mirror != null; mirror = mirror.next) {
      expose(mirror);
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
  void used(Mirror mirror, boolean written) {
    if (mirror.pledge == null) {
      exposed |= !mirror.confined;
    } else if (written && mirror.pledge.isReadFreely()) {
      if (owing == null) {
        owing = new LinkedHashSet<>();
      }
      owing.add(mirror);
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
    List<Mirror> leaving = new ArrayList<>(own().mirrors());
    leaving.removeIf(mirror -> mirror.confined);
    List<Mirror> due = new ArrayList<>(leaving);
    due.addAll(owing == null ? List.of() : owing);
    try {
      warehouse.courier.bringHome(due, site, why);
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
    Evacuation evacuation = warehouse.evacuation;
    for (Mirror mirror = firstOwn(); mirror != null; mirror = mirror.next) {
      if (!closes || !mirror.confined) {
        evacuation.evacuate(mirror, site);
      }
    }
    for (Mirror mirror = shared.first(); mirror != null; mirror = mirror.next) {
      evacuation.evacuate(mirror, site);
    }
    if (closes) {
      for (Mirror mirror = firstOwn(); mirror != null; mirror = firstOwn()) {
        evacuation.end(mirror);
      }
      owing = null;
      exposed = false;
    }
  }

  private void discard(List<Mirror> leaving, String site, String why, boolean closes) {
    for (Mirror mirror : leaving) {
      if (!mirror.valid.isEmpty()) {
        mirror.biography.lostCopy(site, why);
      }
    }
    own().discard(closes ? own().mirrors() : leaving, site);
    owing = null;
    exposed = false;
  }

  private @Nullable Mirror firstOwn() {
    return local == null ? null : local.first();
  }

  private static long heldBytes(@Nullable Mirror first) {
    long bytes = 0;
    for (Mirror mirror = first; mirror != null; mirror = mirror.next) {
      bytes += (mirror.valid.size() + mirror.marked.size()) * mirror.element.bytes();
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
    return bytes < SMALLEST_FOLLOWED_BYTES && !warehouse.launchesAlways();
  }
}
