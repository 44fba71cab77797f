package dev.updraft.tools.tune;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * A config that is being tried.
 *
 * @param settings lines of the top level
 * @param methods patterns, the hottest first
 */
public record DraftConfig(List<String> settings, List<String> methods, List<OptionalKey> keys) {
  DraftConfig withSetting(String line) {
    return new DraftConfig(
        Stream.concat(settings.stream(), Stream.of(line)).toList(), methods, keys);
  }

  DraftConfig withMethods(Collection<String> patterns) {
    return new DraftConfig(settings, List.copyOf(patterns), keys);
  }

  /** The new key takes the place of one with the same name, as {@code math: fast} does. */
  DraftConfig withKey(OptionalKey key) {
    Stream<OptionalKey> others = keys.stream().filter(other -> !other.name().equals(key.name()));
    return new DraftConfig(settings, methods, Stream.concat(others, Stream.of(key)).toList());
  }

  /** The text of the file, without comments. */
  String text() {
    return ConfigText.of(this);
  }
}
