package dev.updraft.backend;

/**
 * What an OpenCL device can do with floats.
 *
 * @param bits its {@code CL_DEVICE_SINGLE_FP_CONFIG}
 */
public record FloatSupport(long bits) {
  private static final long DENORMALS = 1;
  private static final long INFINITY_AND_NAN = 1 << 1;
  private static final long ROUND_TO_NEAREST = 1 << 2;
  private static final long ROUNDED_DIVIDE_AND_SQRT = 1 << 7;

  /** Whether its float arithmetic can be Java's. */
  public boolean exact() {
    long needed = DENORMALS | INFINITY_AND_NAN | ROUND_TO_NEAREST;
    return (bits & needed) == needed;
  }

  /**
   * Compiler options for that arithmetic. Contraction has no option: the source turns it off.
   * Warnings are off, because some drivers print their count on the program's standard error. The
   * macro has the header compute the quotients and roots that the device may round wrongly.
   */
  public String options() {
    return (bits & ROUNDED_DIVIDE_AND_SQRT) != 0
        ? "-w -cl-fp32-correctly-rounded-divide-sqrt"
        : "-w -D INEXACT_DIVISION";
  }

  /** Puts the line before a source that keeps a multiplication and an addition apart. */
  public static String withoutContraction(String source) {
    return "#pragma OPENCL FP_CONTRACT OFF\n#line 1\n" + source;
  }
}
