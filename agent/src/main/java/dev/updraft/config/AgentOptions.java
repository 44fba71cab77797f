package dev.updraft.config;

import java.util.ArrayList;
import java.util.List;

/** Splits {@code offload.yaml,backend=opencl} into its keys and values. */
final class AgentOptions {
  static final String PLACE = "the agent's options";

  private AgentOptions() {}

  static Node parse(String options) {
    List<Node.Entry> entries = new ArrayList<>();
    String key = "config";
    List<String> value = new ArrayList<>();
    for (String part : options.split(",")) {
      int equals = part.indexOf('=');
      // A comma or an equals sign may also be part of a path.
      if (equals > 0 && JavaNames.isMadeOfNames(part.substring(0, equals).strip(), "-")) {
        add(entries, key, value);
        key = part.substring(0, equals).strip();
        value = new ArrayList<>(List.of(part.substring(equals + 1)));
      } else if (!part.isBlank()) {
        value.add(part);
      }
    }
    add(entries, key, value);
    return new Node.Mapping(PLACE, entries);
  }

  private static void add(List<Node.Entry> entries, String key, List<String> parts) {
    if (parts.isEmpty()) {
      return;
    }
    String text = String.join(",", parts).strip();
    // Quotes survive where no shell reads the command, as in a service file or a Spark property.
    if (text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")) {
      text = text.substring(1, text.length() - 1);
    }
    Node value = text.isEmpty() ? new Node.Empty(PLACE) : new Node.Scalar(PLACE, text);
    entries.add(new Node.Entry(new Node.Scalar(PLACE, key), value));
  }
}
