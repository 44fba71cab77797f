package dev.updraft.log;

import java.util.List;
import java.util.Locale;

/** Quantities as people read them. */
public final class Units {
  private Units() {}

  public static String bytes(long bytes) {
    return scaled(bytes, List.of("B", "kB", "MB", "GB", "TB"));
  }

  public static String time(long nanos) {
    return scaled(nanos, List.of("ns", "us", "ms", "s"));
  }

  /** {@code 1 launch} or {@code 1,200 launches}. */
  public static String count(long count, String one, String many) {
    return number(count) + " " + (count == 1 ? one : many);
  }

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  private static String scaled(long amount, List<String> units) {
    double value = amount;
    int unit = 0;
    for (; value >= 999.5 && unit < units.size() - 1; unit++) {
      value /= 1000;
    }
    String digits = unit == 0 || value >= 99.95 ? "%.0f %s" : "%.1f %s";
    return String.format(Locale.ROOT, digits, value, units.get(unit));
  }
}
