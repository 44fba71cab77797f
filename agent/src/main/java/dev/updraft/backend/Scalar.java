package dev.updraft.backend;

/** A kernel argument that is not a buffer: the low {@code bytes} of {@code bits}. */
public record Scalar(long bits, int bytes) {
  public static Scalar of(Object argument) {
    if (argument instanceof Integer value) {
      return new Scalar(value, Integer.BYTES);
    }
    if (argument instanceof Long value) {
      return new Scalar(value, Long.BYTES);
    }
    if (argument instanceof Float value) {
      return new Scalar(Float.floatToRawIntBits(value), Float.BYTES);
    }
    if (argument instanceof Double value) {
      return new Scalar(Double.doubleToRawLongBits(value), Double.BYTES);
    }
    throw new DeviceException("a kernel cannot take a " + argument.getClass().getName());
  }
}
