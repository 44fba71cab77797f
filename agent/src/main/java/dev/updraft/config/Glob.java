package dev.updraft.config;

/**
 * Matches a name from a class file against a pattern. {@code *} stands for any text within a
 * package and {@code **} for any text at all. A dot stands for the end of a package's or an outer
 * class's name.
 */
final class Glob {
  private Glob() {}

  static boolean matches(String pattern, String name) {
    // Nearly every class that loads differs from a pattern within its first few characters.
    int start = 0;
    for (; start < pattern.length() && pattern.charAt(start) != '*'; start++) {
      if (start == name.length() || !same(pattern.charAt(start), name.charAt(start))) {
        return false;
      }
    }
    return start == pattern.length() ? start == name.length() : matchesRest(pattern, name, start);
  }

  /** Follows every way to match at once, so that many stars cost no more than one. */
  private static boolean matchesRest(String pattern, String name, int start) {
    boolean[] reached = new boolean[name.length() + 1];
    reached[start] = true;
    for (int p = start; p < pattern.length(); p++) {
      char wanted = pattern.charAt(p);
      if (wanted == '*') {
        boolean crossesPackages = pattern.startsWith("**", p);
        for (int n = start; n < name.length(); n++) {
          reached[n + 1] |= reached[n] && (crossesPackages || name.charAt(n) != '/');
        }
      } else {
        for (int n = name.length(); n > start; n--) {
          reached[n] = reached[n - 1] && same(wanted, name.charAt(n - 1));
        }
        reached[start] = false;
      }
    }
    return reached[name.length()];
  }

  private static boolean same(char wanted, char found) {
    return wanted == found || (wanted == '.' && (found == '/' || found == '$'));
  }
}
