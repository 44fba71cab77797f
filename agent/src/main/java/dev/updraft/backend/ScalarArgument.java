package dev.updraft.backend;

/** Reads a kernel argument that is not device memory, without allocating. */
public final class ScalarArgument {
  private ScalarArgument() {}

  /** The value is the low {@link #bytes} of the result. */
  public static long bits(Object argument) {
    if (argument instanceof Float value) {
      return Float.floatToRawIntBits(value);
    }
    if (argument instanceof Double value) {
      return Double.doubleToRawLongBits(value);
    }
    if (argument instanceof Integer || argument instanceof Long) {
      return ((Number) argument).longValue();
    }
    if (Device.NO_BUFFER.equals(argument)) {
      return 0;
    }
    throw new DeviceException("a kernel cannot take a " + argument.getClass().getName());
  }

  public static int bytes(Object argument) {
    return argument instanceof Integer || argument instanceof Float ? Integer.BYTES : Long.BYTES;
  }
}
