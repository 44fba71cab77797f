package dev.updraft.residency.launch;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.HostElements;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.directory.Validity;
import dev.updraft.residency.guard.HostAccesses;
import dev.updraft.residency.guard.VisibleArrays;
import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The copies and fills of one scope, which run where the data is. Each either runs on the device,
 * or returns false with the host ready to do it. Arguments for which the JDK would throw give
 * false.
 */
public final class BulkOperations {
  private final Launcher launcher;
  private final LaunchHistory scope;
  private final HostAccesses accesses;
  private final VisibleArrays arrays;

  public BulkOperations(Launcher launcher, LaunchHistory scope) {
    this.launcher = launcher;
    this.scope = scope;
    accesses = scope.accesses();
    arrays = accesses.arrays();
  }

  /** Comes before {@code System.arraycopy}, and returns true if it has done the copy. */
  public boolean arraycopy(
      @Nullable Object from,
      int fromStart,
      @Nullable Object to,
      int toStart,
      int length,
      String site) {
    if (from == null || to == null || from.getClass() != to.getClass() || length <= 0) {
      return false;
    }
    MappedArray.Row source = arrays.find(from);
    MappedArray.Row target = arrays.find(to);
    if ((source == null && target == null)
        || !isWithin(from, fromStart, (long) fromStart + length)
        || !isWithin(to, toStart, (long) toStart + length)
        || !accesses.hasRoomOrEvacuates(site)) {
      return false;
    }
    if (source != null && isBetterOnDevice(source, fromStart, length, target)) {
      IndexSet read = IndexSet.range(fromStart, (long) fromStart + length);
      IndexSet written = IndexSet.range(toStart, (long) toStart + length);
      String name = source.mapped().name();
      String targetName =
          target == null || !target.mapped().storage().isAllocated()
              ? "copy of " + name.replace("copy of ", "")
              : target.mapped().name();
      if (copyOnDevice(
          new ArrayUse(HostArray.flat(from), name, read, IndexSet.EMPTY, IndexSet.EMPTY, false),
          new ArrayUse(HostArray.flat(to), targetName, IndexSet.EMPTY, written, written, false),
          site)) {
        return true;
      }
    }
    accesses.readRange(from, fromStart, (long) fromStart + length, site);
    accesses.overwrite(to, toStart, toStart + length, site);
    return false;
  }

  /** Comes before {@code Arrays.fill}, and returns true if it has done the fill. */
  public boolean fill(@Nullable Object array, int from, int to, long bits, String site) {
    MappedArray.Row row = arrays.find(array);
    if (array == null
        || row == null
        || from >= to
        || !isWithin(array, from, to)
        || !accesses.hasRoomOrEvacuates(site)) {
      return false;
    }
    MappedArray mapped = row.mapped();
    if (mapped.storage().isAllocated() && to <= row.length()) {
      IndexSet range = IndexSet.range(from, to);
      ArrayUse use =
          new ArrayUse(HostArray.flat(array), mapped.name(), IndexSet.EMPTY, range, range, false);
      if (launcher.runBulk(
          scope,
          site,
          List.of(use),
          (at, launch) -> launch.fill(at.get(0), mapped.element().bytes(), range, bits),
          () -> fillOnHost(array, from, to, bits))) {
        return true;
      }
    }
    // Nothing may throw once the old values are forgotten, or the host would not fill them in.
    Validity validity = mapped.validity();
    IndexSet same = validity.uniformBits() == bits ? validity.uniform() : IndexSet.EMPTY;
    IndexSet uniform = same.union(row.indices(from, to));
    // Another thread could take a kept array's value before the host has stored it.
    boolean isKnown = mapped.lifetime() == null && row.isMapped();
    accesses.overwrite(array, from, to, site);
    if (isKnown) {
      // This needs no lock, since only its own scope says which elements of such an array are
      // uniform.
      validity.filledOnHost(uniform, bits);
    }
    return false;
  }

  /** Whether less would cross the bus, counting that a copy on the device has to be downloaded. */
  private static boolean isBetterOnDevice(
      MappedArray.Row source, int start, int length, MappedArray.@Nullable Row target) {
    Validity validity = source.mapped().validity();
    IndexSet range = source.indices(start, (long) start + length);
    long present = validity.valid().intersect(range).size();
    long stale = validity.staleOnHost(range).size();
    if (stale > 0) {
      return length - present <= stale;
    }
    return present == length
        && target != null
        && (target.mapped().isConfined() || target.mapped().storage().isAllocated());
  }

  private boolean copyOnDevice(ArrayUse from, ArrayUse to, String site) {
    long width = from.array().element().bytes();
    return launcher.runBulk(
        scope,
        site,
        List.of(from, to),
        (at, launch) -> {
          long source = (from.copyIn().first() - at.get(0).offset()) * width;
          long target = (to.mustWrite().first() - at.get(1).offset()) * width;
          launch.move(
              at.get(0).buffer(), source, at.get(1).buffer(), target, from.copyIn().size() * width);
        },
        () ->
            System.arraycopy(
                from.array().owner(),
                (int) from.copyIn().first(),
                to.array().owner(),
                (int) to.mustWrite().first(),
                (int) from.copyIn().size()));
  }

  private static void fillOnHost(Object array, int from, int to, long bits) {
    for (int i = from; i < to; i++) {
      HostElements.setBits(array, i, bits);
    }
  }

  private static boolean isWithin(Object array, long from, long to) {
    return from >= 0 && to <= Array.getLength(array);
  }
}
