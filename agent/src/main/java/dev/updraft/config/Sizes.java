package dev.updraft.config;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values that are an amount of memory or disk, such as {@code 512m} or {@code 80%}. */
final class Sizes {
  /**
   * Smaller sizes are refused, because a small number without a unit is far more likely to mean a
   * share or gigabytes than bytes.
   */
  private static final long LEAST_BYTES = 1024;

  private static final Pattern SIZE =
      Pattern.compile("(\\d+(?:\\.\\d+)?) *(?:(%)|([kmgt])(?:i?b)?|b)?");

  private Sizes() {}

  static DeviceMemory deviceMemory(Node.Scalar value) {
    Matcher parts = SIZE.matcher(value.text().toLowerCase(Locale.ROOT));
    if (parts.matches() && parts.group(2) != null) {
      double percent = Double.parseDouble(parts.group(1));
      if (percent > 0 && percent <= 100) {
        return new DeviceMemory.Share(percent);
      }
    }
    return new DeviceMemory.Fixed(
        bytes(
            value,
            "'device-memory' is a share up to 100% or a size from 1k up, such as 80%, 512m or 4g"));
  }

  static long logSize(Node.Scalar value) {
    return bytes(value, "'log-size' is a size from 1k up, such as 500k, 100m or 1g");
  }

  private static long bytes(Node.Scalar value, String expected) {
    Matcher parts = SIZE.matcher(value.text().toLowerCase(Locale.ROOT));
    if (parts.matches() && parts.group(2) == null) {
      String unit = parts.group(3);
      int shift = unit == null ? 0 : 10 * ("kmgt".indexOf(unit) + 1);
      long bytes = (long) Math.scalb(Double.parseDouble(parts.group(1)), shift);
      if (bytes >= LEAST_BYTES) {
        return bytes;
      }
    }
    throw value.wrong(expected + ", not '" + value.text() + "'");
  }
}
