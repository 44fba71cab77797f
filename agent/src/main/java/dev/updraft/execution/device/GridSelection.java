package dev.updraft.execution.device;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.bind.Binding;
import dev.updraft.codegen.CKernel;
import dev.updraft.plan.Promises;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.Tile;
import dev.updraft.schedule.WorkGroup;

/** Chooses the threads for a kernel's axes. Groups are powers of two along each axis. */
final class GridSelection {
  private static final int WARP = 32;
  private static final int MOST_GROUPS = 65_535;

  /** Each group's sums travel to the host, so a kernel with sums gets few groups. */
  private static final int SUMMING_GROUPS_PER_UNIT = 4;

  private static final int GROUPS_PER_UNIT = 32;

  private GridSelection() {}

  /** The points along each axis. */
  static int[] extents(Kernel kernel, Binding binding) {
    int[] extents = new int[kernel.axes().size()];
    for (int i = 0; i < extents.length; i++) {
      extents[i] = binding.extents().getOrDefault(kernel.axes().get(i).counter(), 1);
    }

    return extents;
  }

  static Grid of(Kernel kernel, int[] extents, Promises.Group asked, DeviceInfo device) {

    Tile tile = kernel.tile();
    long x = ceilDiv(extents[0], tile.columns());
    long y = extents.length > 1 ? ceilDiv(extents[1], tile.rows()) : 1;
    long z = 1;
    for (int i = 2; i < extents.length; i++) {
      z *= extents[i];
    }
    WorkGroup group = kernel.group();
    if (group != null) {
      return new Grid(
          groups(x, MOST_GROUPS), groups(y, MOST_GROUPS), groups(z, MOST_GROUPS), group.size(), 1);
    }
    int largest = Integer.highestOneBit(Math.min(CKernel.LARGEST_GROUP, device.largestGroup()));
    int size = asked.size() > 0 ? fit(asked.size(), largest) : largest;
    // Few threads are better spread over all units than packed into some.
    while (asked.size() == 0
        && size > WARP
        && (double) x * y * z < 4.0 * size * device.computeUnits()) {
      size /= 2;
    }

    int height = (int) Math.min(roundUp(y), size / Math.min(Math.min(size, 2 * WARP), roundUp(x)));
    int width = (int) Math.min(roundUp(x), size / height);
    if (!asked.tile().isEmpty()) {
      width = fit(askedFor(kernel, 0, asked), largest);
      height = extents.length > 1 ? fit(askedFor(kernel, 1, asked), largest / width) : 1;
    } else if (tile.columns() > 1) {
      width = Tile.WIDTH;
      height = Math.max(1, size / width);
    }
    long budget =
        (long) device.computeUnits()
            * (kernel.sums().isEmpty() ? GROUPS_PER_UNIT : SUMMING_GROUPS_PER_UNIT);
    int groupsX = groups(ceilDiv(x, width), budget);
    int groupsY = groups(ceilDiv(y, height), budget / groupsX);
    int groupsZ = groups(z, budget / groupsX / groupsY);
    return new Grid(groupsX, groupsY, groupsZ, width, height);
  }

  /** The size that the user's tile gives an axis. An outer loop's counter is the older one. */
  private static int askedFor(Kernel kernel, int axis, Promises.Group asked) {
    int own = kernel.axes().get(axis).counter().id();
    long depth = kernel.axes().stream().filter(loop -> loop.counter().id() < own).count();
    return depth < asked.tile().size() ? asked.tile().get((int) depth) : 1;
  }

  private static int fit(int wanted, int most) {
    return Integer.highestOneBit(Math.min(wanted, most));
  }

  /** As many as give each the same number of turns. */
  private static int groups(long needed, long allowed) {
    long most = Math.max(1, Math.min(allowed, MOST_GROUPS));
    return (int) ceilDiv(needed, ceilDiv(needed, most));
  }

  private static long ceilDiv(long dividend, long divisor) {
    return (dividend + divisor - 1) / divisor;
  }

  private static long roundUp(long value) {
    return Long.highestOneBit(2 * value - 1);
  }
}
