package dev.updraft.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A mapping whose keys are all known, with readers for the types of its values. */
final class Fields {
  private static final String MERGE = "<<";
  private static final List<String> YES = List.of("true", "yes", "on");
  private static final List<String> NO = List.of("false", "no", "off");

  private final Map<String, Node> values = new HashMap<>();

  Fields(Node node, Keys keys) {
    if (node instanceof Node.Empty) {
      return;
    }
    if (!(node instanceof Node.Mapping mapping)) {
      boolean lacksSpace = node instanceof Node.Scalar text && SyntaxErrors.lacksSpace(text.text());
      throw node.wrong(lacksSpace ? "a space must follow the colon" : keys.expected());
    }
    Map<String, String> places = new HashMap<>();
    for (Node.Entry entry : mapping.entries()) {
      if (entry.key().text().equals(MERGE)) {
        for (Node merged : items(entry.value())) {
          new Fields(merged, keys).values.forEach(values::putIfAbsent);
        }
        continue;
      }
      String key = keys.spelledBy(entry.key());
      String earlier = places.put(key, entry.key().place());
      if (earlier != null) {
        throw entry.key().wrong("duplicate key '" + key + "', first given at " + earlier);
      }
      values.put(key, entry.value());
    }
  }

  /** Replaces these values with those that {@code others} has. */
  void override(Fields others) {
    values.putAll(others.values);
  }

  Node.@Nullable Scalar scalar(String key) {
    Node value = values.get(key);
    return value == null || value instanceof Node.Empty ? null : scalar(key, value);
  }

  boolean flag(String key) {
    Node.Scalar value = scalar(key);
    if (value == null) {
      return false;
    }
    String word = value.text().toLowerCase(Locale.ROOT);
    if (!YES.contains(word) && !NO.contains(word)) {
      throw notOneOf(key, value, List.of("true", "false"));
    }
    return YES.contains(word);
  }

  <E extends Enum<E>> E choice(String key, E otherwise) {
    Node.Scalar value = scalar(key);
    if (value == null) {
      return otherwise;
    }
    List<String> words = new ArrayList<>();
    for (E constant : otherwise.getDeclaringClass().getEnumConstants()) {
      if (constant.name().equalsIgnoreCase(value.text())) {
        return constant;
      }
      words.add(constant.name().toLowerCase(Locale.ROOT));
    }
    throw notOneOf(key, value, words);
  }

  OptionalInt number(String key, int least, int most) {
    Node.Scalar value = scalar(key);
    return value == null ? OptionalInt.empty() : OptionalInt.of(number(key, value, least, most));
  }

  List<Integer> numbers(String key, int least, int most) {
    List<Integer> numbers = new ArrayList<>();
    for (Node.Scalar value : words(key)) {
      numbers.add(number(key, value, least, most));
    }
    return numbers;
  }

  /** The entries of a list. A lone value is a list of one. */
  List<Node> items(String key) {
    Node value = values.get(key);
    return value == null ? List.of() : items(value);
  }

  private static List<Node> items(Node value) {
    List<Node> items = new ArrayList<>();
    for (Node item : value instanceof Node.Sequence list ? list.items() : List.of(value)) {
      if (!(item instanceof Node.Empty)) {
        items.add(item);
      }
    }
    return items;
  }

  /** The texts of a list, which may also be written as {@code a, b} without its brackets. */
  List<Node.Scalar> words(String key) {
    List<Node.Scalar> words = new ArrayList<>();
    for (Node item : items(key)) {
      String text = scalar(key, item).text();
      int depth = 0;
      int start = 0;
      for (int at = 0; at <= text.length(); at++) {
        char next = at < text.length() ? text.charAt(at) : ',';
        depth += next == '(' ? 1 : next == ')' ? -1 : 0;
        if (next == ',' && (depth == 0 || at == text.length())) {
          words.add(new Node.Scalar(item.place(), text.substring(start, at).strip()));
          start = at + 1;
        }
      }
    }
    return words;
  }

  /**
   * Parses each of {@link #words}. An IllegalArgumentException from the parser becomes a config
   * error at that word.
   */
  <T> List<T> each(String key, Function<String, T> parser) {
    List<T> parsed = new ArrayList<>();
    for (Node.Scalar word : words(key)) {
      try {
        parsed.add(parser.apply(word.text()));
      } catch (IllegalArgumentException e) {
        throw word.wrong(String.valueOf(e.getMessage()));
      }
    }
    return parsed;
  }

  private static Node.Scalar scalar(String key, Node value) {
    if (value instanceof Node.Scalar scalar) {
      return scalar;
    }
    throw value.wrong(
        "expected a value for '"
            + key
            + "', not "
            + (value instanceof Node.Mapping ? "more keys" : "a list"));
  }

  private static int number(String key, Node.Scalar value, int least, int most) {
    try {
      int number = Integer.parseInt(value.text());
      if (number >= least && number <= most) {
        return number;
      }
    } catch (NumberFormatException e) {
      throw notANumber(key, value, least, most);
    }
    throw notANumber(key, value, least, most);
  }

  private static ConfigException notANumber(String key, Node.Scalar value, int least, int most) {
    return value.wrong(
        "'"
            + key
            + "' is a whole number from "
            + least
            + " to "
            + most
            + ", not '"
            + value.text()
            + "'");
  }

  private static ConfigException notOneOf(String key, Node.Scalar value, List<String> words) {
    return value.wrong(
        "'"
            + key
            + "' is one of "
            + String.join(", ", words)
            + ", not '"
            + value.text()
            + "'; did you mean '"
            + NearMatches.nearest(value.text(), words)
            + "'?");
  }
}
