package dev.updraft.schedule;

import dev.updraft.bind.Binding;
import dev.updraft.plan.Promises;

/**
 * Chooses the grid of a launch. It is not part of the {@link Schedule}, because it differs with
 * every size while the kernel stays the same. A work-group's sides are powers of two.
 */
public final class GridSelection {
  private static final int WARP = 32;
  private static final int MOST_GROUPS = 65_535;

  /** Each group's sums travel to the host, so a kernel with sums gets few groups. */
  private static final int SUMMING_GROUPS_PER_UNIT = 4;

  private static final int GROUPS_PER_UNIT = 32;

  /** So many work-groups along three axes, each of {@code width} by {@code height} threads. */
  public record Shape(int groupsX, int groupsY, int groupsZ, int width, int height) {}

  private GridSelection() {}

  /** The points along each axis. */
  public static int[] extents(Kernel kernel, Binding binding) {
    int[] extents = new int[kernel.axes().size()];
    for (int i = 0; i < extents.length; i++) {
      extents[i] = binding.extents().getOrDefault(kernel.axes().get(i).counter(), 1);
    }
    return extents;
  }

  /** The threads that a kernel can keep busy. */
  public static double parallelism(Kernel kernel, Binding binding) {
    double threads =
        kernel.group() == null ? 1 : Math.max(1, WorkGroup.SIZE / kernel.tile().size());
    for (int extent : extents(kernel, binding)) {
      threads *= extent;
    }
    return kernel.inBlocks() ? BlockedSum.blocks((int) threads) : threads;
  }

  /** The fewest threads with which a work-group can run a kernel. */
  public static int smallestGroup(Kernel kernel) {
    return kernel.group() != null ? WorkGroup.SIZE : kernel.tile().columns() > 1 ? Tile.WIDTH : 1;
  }

  /** {@code asked} is the user's choice of work-groups, if any. */
  public static Shape of(Kernel kernel, int[] extents, Promises.Group asked, Target target) {
    if (kernel.inBlocks()) {
      return new Shape(BlockedSum.blocks(extents[0]), 1, 1, 1, 1);
    }
    Tile tile = kernel.tile();
    long x = ceilDiv(extents[0], tile.columns());
    long y = extents.length > 1 ? ceilDiv(extents[1], tile.rows()) : 1;
    long z = 1;
    for (int i = 2; i < extents.length; i++) {
      z *= extents[i];
    }
    if (kernel.group() != null) {
      return new Shape(
          groups(x, MOST_GROUPS),
          groups(y, MOST_GROUPS),
          groups(z, MOST_GROUPS),
          WorkGroup.SIZE,
          1);
    }
    int largest =
        Integer.highestOneBit(Math.min(Promises.Group.MOST_THREADS, target.largestGroup()));
    int size = asked.size() > 0 ? fit(asked.size(), largest) : largest;
    // Few threads are better spread over all units than packed into some.
    while (asked.size() == 0
        && size > WARP
        && (double) x * y * z < 4.0 * size * target.computeUnits()) {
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
        (long) target.computeUnits()
            * (kernel.sums().isEmpty() ? GROUPS_PER_UNIT : SUMMING_GROUPS_PER_UNIT);
    int groupsX = groups(ceilDiv(x, width), budget);
    int groupsY = groups(ceilDiv(y, height), budget / groupsX);
    int groupsZ = groups(z, budget / groupsX / groupsY);
    return new Shape(groupsX, groupsY, groupsZ, width, height);
  }

  /** The size that the user's tile gives an axis. An outer loop's counter has the lower id. */
  private static int askedFor(Kernel kernel, int axis, Promises.Group asked) {
    int own = kernel.axes().get(axis).counter().id();
    long depth = kernel.axes().stream().filter(loop -> loop.counter().id() < own).count();
    return depth < asked.tile().size() ? asked.tile().get((int) depth) : 1;
  }

  private static int fit(int wanted, int most) {
    return Integer.highestOneBit(Math.min(wanted, most));
  }

  /** A number of groups within the limit that gives each about the same number of tiles. */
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
