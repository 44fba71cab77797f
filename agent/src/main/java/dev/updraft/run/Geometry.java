package dev.updraft.run;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.codegen.CKernel;

/** Chooses the threads for a kernel's axes. */
final class Geometry {
  private static final int WARP = 32;
  private static final int MOST_GROUPS = 65_535;

  /** Each group's sums travel to the host, so a kernel with sums gets few groups. */
  private static final int SUMMING_GROUPS_PER_UNIT = 4;

  private static final int GROUPS_PER_UNIT = 128;

  private Geometry() {}

  static Grid of(int[] extents, boolean sums, DeviceInfo device) {
    long x = extents[0];
    long y = extents.length > 1 ? extents[1] : 1;
    long z = 1;
    for (int i = 2; i < extents.length; i++) {
      z *= extents[i];
    }
    int size = Integer.highestOneBit(Math.min(CKernel.LARGEST_GROUP, device.largestGroup()));
    // Few threads are better spread over all units than packed into some.
    while (size > WARP && (double) x * y * z < 4.0 * size * device.computeUnits()) {
      size /= 2;
    }
    int height = (int) Math.min(roundUp(y), size / Math.min(Math.min(size, 2 * WARP), roundUp(x)));
    int width = (int) Math.min(roundUp(x), size / height);
    long budget = (long) device.computeUnits() * (sums ? SUMMING_GROUPS_PER_UNIT : GROUPS_PER_UNIT);
    int groupsX = groups((x + width - 1) / width, budget);
    int groupsY = groups((y + height - 1) / height, budget / groupsX);
    int groupsZ = groups(z, budget / groupsX / groupsY);
    return new Grid(groupsX, groupsY, groupsZ, width, height);
  }

  /** As many as give each the same number of turns. */
  private static int groups(long needed, long allowed) {
    long most = Math.max(1, Math.min(allowed, MOST_GROUPS));
    long turns = (needed + most - 1) / most;
    return (int) ((needed + turns - 1) / turns);
  }

  private static long roundUp(long value) {
    return Long.highestOneBit(2 * value - 1);
  }
}
