package dev.updraft.residency;

import dev.updraft.backend.Device;
import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies and fills that run where the data is. Each either runs, or makes the host ready for it.
 */
final class Bulk {
  private final Residency residency;
  private final Warehouse warehouse;
  private final Scope scope;
  private final String site;

  Bulk(Residency residency, Scope scope, String site) {
    this.residency = residency;
    this.scope = scope;
    this.site = site;
    warehouse = residency.warehouse;
  }

  /** Copies a range that lies within two primitive arrays of one type. */
  boolean copy(Object from, int fromStart, Object to, int toStart, int length) {
    Row source = scope.holdings.find(from);
    if (source != null && isBetterOnDevice(source, fromStart, length, scope.holdings.find(to))) {
      if (copyOnDevice(source, from, fromStart, to, toStart, length)) {
        return true;
      }
    }
    scope.readRange(from, fromStart, (long) fromStart + length, site);
    scope.overwrite(to, toStart, toStart + length, site);
    return false;
  }

  /** Fills a range that lies within a primitive array. */
  boolean fill(Object array, int from, int to, long bits) {
    Row row = scope.holdings.find(array);
    if (row == null) {
      return false;
    }
    Mirror mirror = row.mirror;
    IndexSet range = IndexSet.range(from, to);
    if (!mirror.window.isEmpty() && to <= row.length) {
      Use use = new Use(HostArray.flat(array), mirror.name, IndexSet.EMPTY, range, range, false);
      int width = mirror.element.bytes();
      BiConsumer<List<Placement>, Launch> fill =
          (at, launch) ->
              launch.change(
                  () ->
                      warehouse
                          .bus()
                          .packer()
                          .fill(at.get(0).buffer(), at.get(0).offset(), width, range, bits));
      if (residency.runBulk(scope, site, List.of(use), fill)) {
        return true;
      }
    }
    synchronized (warehouse) {
      // Nothing may throw once the old values are forgotten, or the host would not fill them in.
      IndexSet same = mirror.uniformBits == bits ? mirror.uniform : IndexSet.EMPTY;
      IndexSet uniform = same.union(row.indices(from, to));
      // Another thread could take a kept array's value before the host has stored it.
      boolean isKnown = mirror.pledge == null && row.isSeated();
      scope.overwrite(array, from, to, site);
      if (isKnown) {
        mirror.uniformBits = bits;
        mirror.uniform = uniform;
      }
    }
    return false;
  }

  /** Whether less would cross the bus, counting that a copy on the device has to come home. */
  private static boolean isBetterOnDevice(Row source, int start, int length, @Nullable Row target) {
    Mirror mirror = source.mirror;
    IndexSet range = source.indices(start, (long) start + length);
    long present = mirror.valid.intersect(range).size();
    long owed = mirror.owed(range).size();
    if (owed > 0) {
      return length - present <= owed;
    }
    return present == length
        && target != null
        && (target.mirror.confined || !target.mirror.window.isEmpty());
  }

  private boolean copyOnDevice(
      Row source, Object from, int fromStart, Object to, int toStart, int length) {
    IndexSet read = IndexSet.range(fromStart, (long) fromStart + length);
    IndexSet written = IndexSet.range(toStart, (long) toStart + length);
    Row target = scope.holdings.find(to);
    String name = source.mirror.name;
    String targetName =
        target == null || target.mirror.window.isEmpty()
            ? "copy of " + name.replace("copy of ", "")
            : target.mirror.name;
    List<Use> uses =
        List.of(
            new Use(HostArray.flat(from), name, read, IndexSet.EMPTY, IndexSet.EMPTY, false),
            new Use(HostArray.flat(to), targetName, IndexSet.EMPTY, written, written, false));
    long width = source.mirror.element.bytes();
    return residency.runBulk(
        scope,
        site,
        uses,
        (at, launch) -> {
          long start = (fromStart - at.get(0).offset()) * width;
          long end = (toStart - at.get(1).offset()) * width;
          move(launch, at.get(0).buffer(), start, at.get(1).buffer(), end, length * width);
        });
  }

  private static void move(
      Launch launch, Device.Buffer from, long source, Device.Buffer to, long target, long bytes) {
    Device device = launch.device();
    if (from == to && Math.abs(source - target) < bytes) {
      Device.Buffer between = launch.scratch(bytes);
      device.copy(from, source, between, 0, bytes);
      launch.change(() -> device.copy(between, 0, to, target, bytes));
    } else {
      launch.change(() -> device.copy(from, source, to, target, bytes));
    }
  }
}
