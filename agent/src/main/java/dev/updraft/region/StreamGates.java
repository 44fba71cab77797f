package dev.updraft.region;

import dev.updraft.weave.Gate;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The gates of one place in the program: one for each template and order that it has used. */
final class StreamGates {
  final String site;

  private final Map<String, Optional<Gate>> ordered = new ConcurrentHashMap<>();
  private final Map<String, Optional<Gate>> unordered = new ConcurrentHashMap<>();

  StreamGates(String site) {
    this.site = site;
  }

  @Nullable Gate gate(Environment environment, String template, boolean inAnyOrder) {
    return (inAnyOrder ? unordered : ordered)
        .computeIfAbsent(
            template,
            name ->
                Optional.ofNullable(
                    environment.gateFor(
                        site, () -> Templates.site(environment.classes, name, site, inAnyOrder))))
        .orElse(null);
  }
}
