package dev.updraft.backend;

/**
 * What a device is and can do.
 *
 * @param backend the back end's name in the log
 * @param exactFloats float division and square root are correctly rounded, and denormals are kept
 */
public record DeviceInfo(
    String backend,
    String name,
    boolean gpu,
    Dialect dialect,
    long memoryBytes,
    long largestBufferBytes,
    int computeUnits,
    int largestGroup,
    boolean doubles,
    boolean exactFloats) {

  /** The language of a device's kernels. */
  public enum Dialect {
    OPENCL_C,
    CUDA_C
  }
}
