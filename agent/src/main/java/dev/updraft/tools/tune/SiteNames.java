package dev.updraft.tools.tune;

import dev.updraft.tools.scan.ScannedMethod;

/** Relates the log's sites, the config's patterns and the profile's methods to each other. */
final class SiteNames {
  private SiteNames() {}

  /** The {@code Class#method} of a site. */
  static String ofSite(String site) {
    return site.replaceFirst("[:@]\\d+$", "");
  }

  /** The {@code Class#method} of a pattern, which may have parameters. */
  static String ofPattern(String pattern) {
    return pattern.split("\\(", 2)[0];
  }

  static String of(ScannedMethod method) {
    return ofPattern(method.toString());
  }
}
