package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.HostArray;
import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies and fills that run where the data is. Each either runs, or makes the host ready for it.
 */
final class BulkOperations {
  private final Residency residency;
  private final MemoryManager memoryManager;
  private final Scope scope;
  private final String site;

  BulkOperations(Residency residency, Scope scope, String site) {
    this.residency = residency;
    this.scope = scope;
    this.site = site;
    memoryManager = residency.memoryManager;
  }

  /** Copies a range that lies within two primitive arrays of one type. */
  boolean copy(Object from, int fromStart, Object to, int toStart, int length) {
    MappedRow source = scope.visibleArrays.find(from);
    if (source != null
        && isBetterOnDevice(source, fromStart, length, scope.visibleArrays.find(to))) {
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
    MappedRow row = scope.visibleArrays.find(array);
    if (row == null) {
      return false;
    }
    MappedArray mapped = row.mapped;
    IndexSet range = IndexSet.range(from, to);
    if (!mapped.window.isEmpty() && to <= row.length) {
      ArrayUse use =
          new ArrayUse(HostArray.flat(array), mapped.name, IndexSet.EMPTY, range, range, false);
      int width = mapped.element.bytes();
      BiConsumer<List<BufferView>, MappedLaunch> fill =
          (at, launch) ->
              launch.change(
                  () ->
                      memoryManager
                          .bus()
                          .packer()
                          .fill(at.get(0).buffer(), at.get(0).offset(), width, range, bits));
      if (residency.runBulk(scope, site, List.of(use), fill)) {
        return true;
      }
    }
    synchronized (memoryManager) {
      // Nothing may throw once the old values are forgotten, or the host would not fill them in.
      IndexSet same = mapped.uniformBits == bits ? mapped.uniform : IndexSet.EMPTY;
      IndexSet uniform = same.union(row.indices(from, to));
      // Another thread could take a kept array's value before the host has stored it.
      boolean isKnown = mapped.lifetime == null && row.isSeated();
      scope.overwrite(array, from, to, site);
      if (isKnown) {
        mapped.uniformBits = bits;
        mapped.uniform = uniform;
      }
    }
    return false;
  }

  /** Whether less would cross the bus, counting that a copy on the device has to come home. */
  private static boolean isBetterOnDevice(
      MappedRow source, int start, int length, @Nullable MappedRow target) {
    MappedArray mapped = source.mapped;
    IndexSet range = source.indices(start, (long) start + length);
    long present = mapped.valid.intersect(range).size();
    long owed = mapped.staleOnHost(range).size();
    if (owed > 0) {
      return length - present <= owed;
    }
    return present == length
        && target != null
        && (target.mapped.confined || !target.mapped.window.isEmpty());
  }

  private boolean copyOnDevice(
      MappedRow source, Object from, int fromStart, Object to, int toStart, int length) {
    IndexSet read = IndexSet.range(fromStart, (long) fromStart + length);
    IndexSet written = IndexSet.range(toStart, (long) toStart + length);
    MappedRow target = scope.visibleArrays.find(to);
    String name = source.mapped.name;
    String targetName =
        target == null || target.mapped.window.isEmpty()
            ? "copy of " + name.replace("copy of ", "")
            : target.mapped.name;
    List<ArrayUse> uses =
        List.of(
            new ArrayUse(HostArray.flat(from), name, read, IndexSet.EMPTY, IndexSet.EMPTY, false),
            new ArrayUse(HostArray.flat(to), targetName, IndexSet.EMPTY, written, written, false));
    long width = source.mapped.element.bytes();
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
      MappedLaunch launch,
      Device.Buffer from,
      long source,
      Device.Buffer to,
      long target,
      long bytes) {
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
