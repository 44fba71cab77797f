package dev.updraft.backend;

/**
 * What a device is and can do.
 *
 * @param backend the back end's name in the log
 * @param id tells the device from the machine's others, and is the same in every process
 * @param largestGroup the most threads of a work-group, along either of its two axes or in all
 * @param localBytes the local memory of one work-group
 * @param exactFloats floats are rounded to nearest, and denormals, infinities and NaNs are kept
 * @param longAtomics it can add to a long atomically
 * @param timeLimited the system may reset it if one kernel runs for more than a second or two
 */
public record DeviceInfo(
    String backend,
    String name,
    String id,
    boolean gpu,
    Dialect dialect,
    long memoryBytes,
    long largestBufferBytes,
    int computeUnits,
    int largestGroup,
    int localBytes,
    boolean doubles,
    boolean exactFloats,
    boolean longAtomics,
    boolean timeLimited) {
  /** The language of a device's kernels. */
  public enum Dialect {
    OPENCL_C("opencl.h"),
    CUDA_C("cuda.h");

    private final String header;

    Dialect(String header) {
      this.header = header;
    }

    /** The types and macros with which one source serves both dialects. */
    public String header() {
      return DeviceSources.read(DeviceInfo.class, header);
    }
  }
}
