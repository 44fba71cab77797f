package dev.updraft.tools.tune;

import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/**
 * A key that may change results, because it relaxes arithmetic or makes a promise.
 *
 * @param lines the line of the config for each method, as {@code Class#method}, or for {@link #ALL}
 */
record OptionalKey(Consent consent, Map<String, String> lines) {
  static final String ALL = "*";

  /** The key for every marked method. */
  static OptionalKey everywhere(Consent consent, String line) {
    return new OptionalKey(consent, Map.of(ALL, line));
  }

  Optional<String> lineFor(String pattern) {
    return Optional.ofNullable(lines.getOrDefault(SiteNames.ofPattern(pattern), lines.get(ALL)));
  }

  /** The key without its value. */
  String name() {
    return describe().split(":", 2)[0];
  }

  String describe() {
    return String.join(", ", new TreeSet<>(lines.values()));
  }
}
