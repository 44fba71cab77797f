package dev.updraft.log;

import java.util.List;

/**
 * Quantities as people read them. {@code String.format} is not used, because its first call fixes
 * the JDK's locale providers, which the program may be yet to choose.
 */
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
    StringBuilder digits = new StringBuilder().append(number);
    for (int at = digits.length() - 3; at > (number < 0 ? 1 : 0); at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  private static String scaled(long amount, List<String> units) {
    double value = amount;
    int unit = 0;
    for (; value >= 999.5 && unit < units.size() - 1; unit++) {
      value /= 1000;
    }
    long tenths = Math.round(value * 10);
    boolean whole = unit == 0 || tenths >= 1000;
    return (whole ? Math.round(value) : tenths / 10 + "." + tenths % 10) + " " + units.get(unit);
  }
}
