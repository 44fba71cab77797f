package dev.updraft.config;

import java.util.List;

/** A value as it was written, before it has a meaning. */
sealed interface Node {

  /** A file and a line, or the name of an option. */
  String place();

  default ConfigException wrong(String problem) {
    return new ConfigException(place(), problem);
  }

  /** Nothing was written, or {@code null} was. */
  record Empty(String place) implements Node {}

  record Scalar(String place, String text) implements Node {}

  record Sequence(String place, List<Node> items) implements Node {}

  record Mapping(String place, List<Entry> entries) implements Node {}

  /** A key with its value. */
  record Entry(Scalar key, Node value) {}
}
