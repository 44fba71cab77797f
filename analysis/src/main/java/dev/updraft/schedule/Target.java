package dev.updraft.schedule;

/**
 * All that scheduling knows of a device.
 *
 * @param gpu whether its local memory is much faster than its global memory, as a GPU's is
 * @param largestGroup the most threads that it allows in a work-group
 * @param localBytes the local memory that one work-group can have
 */
public record Target(
    boolean gpu,
    int computeUnits,
    int largestGroup,
    int localBytes,
    ScheduleThresholds thresholds) {

  /** The local memory that every OpenCL device has for a work-group. */
  public static final int PORTABLE_LOCAL_BYTES = 32 << 10;

  /** NVIDIA's H100, which stands in for the device where none is opened. */
  public static final Target LARGE_GPU =
      new Target(true, 132, 1024, 48 << 10, ScheduleThresholds.DEFAULT);

  /** The same device, for a kernel whose work-groups may have no more than so many threads. */
  public Target withLargestGroup(int threads) {
    return new Target(gpu, computeUnits, Math.min(largestGroup, threads), localBytes, thresholds);
  }

  /** Whether it can run the kernels in which the threads of a {@link WorkGroup} cooperate. */
  boolean allowsWorkGroups() {
    return largestGroup >= WorkGroup.SIZE;
  }

  /**
   * The local memory that a kernel may use. With more, fewer groups would fit on a compute unit.
   */
  int localBudget() {
    return Math.min(localBytes, PORTABLE_LOCAL_BYTES);
  }
}
