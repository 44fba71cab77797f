package dev.updraft.config;

import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/**
 * Reads YAML into nodes. It works from the parser's events, so that no tag can create an object and
 * the size and depth can be limited.
 */
final class YamlTree {
  static final int MOST_BYTES = 1 << 20;
  static final int MOST_DEPTH = 16;
  static final int MOST_VALUES = 50_000;
  static final int LONGEST_VALUE = 1_000;

  private static final Set<String> NOTHING = Set.of("", "~", "null", "Null", "NULL");
  private static final Set<String> PLAIN_TAGS = Set.of("str", "int", "bool", "seq", "map", "null");

  /** A node with an anchor, and how many values an alias of it stands for. */
  private record Anchored(Node node, int values) {}

  private final String name;
  private final Iterator<Event> events;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private int values;

  private YamlTree(String name, String text) {
    this.name = name;
    // YAML forbids tabs in indentation. Two columns is the width of "- ", under which keys align.
    String spaced = text.replace("\t", "  ").replace('\u00a0', ' ');
    LoadSettings settings = LoadSettings.builder().setSchema(new FailsafeSchema()).build();
    events = new Parse(settings).parseString(spaced).iterator();
  }

  static Node read(Path file, String name) {
    return parse(textOf(file, name), name);
  }

  static Node parse(String text, String name) {
    try {
      return new YamlTree(name, text).document();
    } catch (MarkedYamlEngineException e) {
      throw SyntaxErrors.explain(e, text, name);
    } catch (ReaderException e) {
      long line = text.substring(0, text.indexOf(e.getCodePoint()) + 1).lines().count();
      throw new ConfigException(
          name + ":" + line,
          String.format(
              Locale.ROOT, "the character U+%04X has no place in a YAML file", e.getCodePoint()));
    } catch (YamlEngineException e) {
      throw new ConfigException(name, "this is not YAML: " + e.getMessage());
    }
  }

  private static String textOf(Path file, String name) {
    // A channel would make the JDK read its network properties before the program has set them.
    try (InputStream in = new FileInputStream(file.toFile())) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new ConfigException(name, "the file is larger than the limit of 1 MB");
      }
      StringWriter text = new StringWriter();
      try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
        reader.transferTo(text);
      }
      return text.toString();
    } catch (FileNotFoundException e) {
      throw new ConfigException.Unopened(name, whyUnopened(file));
    } catch (CharacterCodingException e) {
      throw new ConfigException(name, "the file's encoding is not UTF-8; save it as UTF-8");
    } catch (IOException e) {
      throw new ConfigException(name, "cannot read the file: " + e.getMessage());
    }
  }

  private static String whyUnopened(Path file) {
    if (Files.isDirectory(file)) {
      return "cannot read the file: it is a directory";
    }
    return Files.notExists(file)
        ? "no such file (looked for " + file.toAbsolutePath() + ")"
        : "this user may not read the file";
  }

  private Node document() {
    Node root = new Node.Empty(name + ":1");
    while (events.hasNext()) {
      if (events.next() instanceof NodeEvent event) {
        Node next = node(event, 0);
        if (root instanceof Node.Empty) {
          root = next;
        } else if (!(next instanceof Node.Empty)) {
          throw next.wrong("a second document starts here; remove the '---' above");
        }
      }
    }
    return root;
  }

  private Node node(NodeEvent event, int depth) {
    String place = name + ":" + (event.getStartMark().map(Mark::getLine).orElse(0) + 1);
    if (event instanceof AliasEvent alias) {
      Anchored target = anchors.get(alias.getAlias().getValue());
      if (target == null) {
        throw new ConfigException(
            place,
            "'*"
                + alias.getAlias().getValue()
                + "' is an alias with no anchor; put a pattern that starts with * in quotes");
      }
      count(target.values(), place);
      return target.node();
    }
    int before = values;
    count(1, place);
    Node node =
        event instanceof ScalarEvent scalar
            ? scalar(scalar, place)
            : collection((CollectionStartEvent) event, place, depth);
    if (event.getAnchor().isPresent()) {
      anchors.put(event.getAnchor().get().getValue(), new Anchored(node, values - before));
    }
    return node;
  }

  private static Node scalar(ScalarEvent event, String place) {
    refuseTag(event.getTag(), place);
    String text = event.getValue().strip();
    if (text.length() > LONGEST_VALUE) {
      throw new ConfigException(
          place, "a value is longer than the limit of " + LONGEST_VALUE + " characters");
    }
    boolean nothing = text.isEmpty() || (event.isPlain() && NOTHING.contains(text));
    return nothing ? new Node.Empty(place) : new Node.Scalar(place, text);
  }

  private Node collection(CollectionStartEvent start, String place, int depth) {
    refuseTag(start.getTag(), place);
    if (depth == MOST_DEPTH) {
      throw new ConfigException(place, "nesting is deeper than the limit of " + MOST_DEPTH);
    }
    List<Node> items = new ArrayList<>();
    for (Event next = events.next(); !(next instanceof CollectionEndEvent); next = events.next()) {
      items.add(node((NodeEvent) next, depth + 1));
    }
    if (!(start instanceof MappingStartEvent)) {
      return new Node.Sequence(place, items);
    }
    List<Node.Entry> entries = new ArrayList<>();
    for (int i = 0; i < items.size(); i += 2) {
      if (!(items.get(i) instanceof Node.Scalar key)) {
        throw items.get(i).wrong("a key must be a word");
      }
      entries.add(new Node.Entry(key, items.get(i + 1)));
    }
    return new Node.Mapping(place, entries);
  }

  private void count(int more, String place) {
    values += more;
    if (values > MOST_VALUES) {
      throw new ConfigException(
          place, "with aliases expanded, the file is past the limit of " + MOST_VALUES + " values");
    }
  }

  private static void refuseTag(Optional<String> tag, String place) {
    if (tag.isPresent() && !PLAIN_TAGS.contains(tag.get().replace("tag:yaml.org,2002:", ""))) {
      throw new ConfigException(
          place, "the tag '" + tag.get() + "' is not allowed; a config holds only plain values");
    }
  }
}
