package dev.updraft.residency.scope;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.function.ToLongBiFunction;

/**
 * The bytes that a loop would put on the bus.
 *
 * @param up before it could run on the device
 * @param down sooner or later after it ran there, beyond what the host lacks already
 * @param forHost before it could run on the host instead
 * @param invalidated after it ran on the host, to make the device's copies current again
 * @param unguarded there and back, if the host dropped its guards and so took its arrays whole
 * @param newRows the rows of matrices that are not on the device yet. Following one costs as much
 *     as some kilobytes on the bus
 * @param lasting the part of {@code up} that a promise then keeps on the device
 */
public record Traffic(
    long up,
    long down,
    long forHost,
    long invalidated,
    long unguarded,
    long newRows,
    long lasting) {
  static Traffic of(Scope scope, List<ArrayUse> uses) {
    long up = 0;
    long down = 0;
    long forHost = 0;
    long invalidated = 0;
    long unguarded = 0;
    long newRows = 0;
    long lasting = 0;
    for (ArrayUse given : uses) {
      ArrayUse use = scope.promises().declared(given);
      HostArray array = use.array();
      long width = array.element().bytes();
      IndexSet hull = use.hull();
      // Each count looks every row up, so a matrix that the device lacks is counted only once.
      boolean hasRows = array.isRows() && !hull.isEmpty();
      long placed = hasRows ? count(scope, array, hull, (mapped, part) -> part.size()) : 0;
      boolean isAbsent = hasRows && placed == 0;
      long present = isAbsent ? 0 : count(scope, array, use.copyIn(), Traffic::current);
      long free = isAbsent ? 0 : count(scope, array, use.mayWrite(), Traffic::staysOnDevice);
      long missing = Math.max(0, use.copyIn().size() - present) * width;
      up += missing;
      lasting += missing > 0 && scope.promises().keeps(array.owner()) ? missing : 0;
      down += Math.max(0, use.mayWrite().size() - free) * width;
      if (!scope.isIdle() && !isAbsent) {
        IndexSet touched = use.copyIn().union(use.mayWrite());
        forHost +=
            count(
                    scope,
                    array,
                    touched,
                    (mapped, part) -> mapped.validity().staleOnHost(part).size())
                * width;
        invalidated += count(scope, array, use.mayWrite(), Traffic::valid) * width;
        long crossings = use.mayWrite().isEmpty() ? 1 : 2;
        unguarded +=
            count(scope, array, hull, (mapped, part) -> mapped.validity().dirty().size())
                * crossings
                * width;
      }
      if (hasRows) {
        newRows += Math.max(0, hull.size() - placed + array.pitch() - 1) / array.pitch();
      }
    }
    return new Traffic(up, down, forHost, invalidated, unguarded, newRows, lasting);
  }

  /** The elements of a part that need no upload. */
  private static long current(MappedArray mapped, IndexSet part) {
    return part.size()
        - part.subtract(mapped.validity().valid()).subtract(mapped.validity().uniform()).size();
  }

  /** The elements of a part whose next store causes no further download. */
  private static long staysOnDevice(MappedArray mapped, IndexSet part) {
    return (mapped.isConfined() ? part : mapped.validity().staleOnHost(part)).size();
  }

  private static long valid(MappedArray mapped, IndexSet part) {
    return part.size() - part.subtract(mapped.validity().valid()).size();
  }

  private static long count(
      Scope scope,
      HostArray array,
      IndexSet section,
      ToLongBiFunction<MappedArray, IndexSet> measure) {
    long[] total = {0};
    scope
        .accesses()
        .arrays()
        .forEachPart(
            array, section, (mapped, part) -> total[0] += measure.applyAsLong(mapped, part));
    return total[0];
  }
}
