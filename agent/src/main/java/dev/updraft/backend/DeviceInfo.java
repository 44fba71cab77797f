package dev.updraft.backend;

/**
 * What a device is and can do.
 *
 * @param backend the back end's name in the log
 * @param leadingParameters what the runtime passes before a kernel's own parameters, as source text
 *     that ends in a comma, or empty
 * @param exactFloats float division and square root are correctly rounded, and denormals are kept
 * @param reportsFailedLaunches false where a launch can do nothing without an exception
 */
public record DeviceInfo(
    String backend,
    String name,
    boolean gpu,
    Dialect dialect,
    String leadingParameters,
    long memoryBytes,
    long largestBufferBytes,
    int computeUnits,
    int largestGroup,
    boolean doubles,
    boolean exactFloats,
    boolean reportsFailedLaunches) {

  /** The language of a device's kernels. */
  public enum Dialect {
    OPENCL_C,
    CUDA_C
  }
}
