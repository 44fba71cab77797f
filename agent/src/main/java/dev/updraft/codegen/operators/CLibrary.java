package dev.updraft.codegen.operators;

import dev.updraft.backend.DeviceSources;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The C functions that kernels call. A kernel gets only those that it needs, which keeps compiling
 * short and doubles away from a device that has none.
 *
 * <p>In the resource files each paragraph defines one {@code java_} function, table or type, and
 * {@code $} stands for each type of the file in turn.
 */
final class CLibrary {
  private static final Pattern NAME = Pattern.compile("\\bjava_\\w+");
  private static final Pattern DECLARED = Pattern.compile("\\bjava_\\w+(?=[(\\[;])");
  private static final Map<String, String> DEFINITIONS = load();

  private CLibrary() {}

  /** The definitions that the code needs, each after those that it needs itself. */
  static String definitionsFor(CharSequence code) {
    StringBuilder out = new StringBuilder();
    append(code, new HashSet<>(), out);
    return out.append('\n').toString();
  }

  private static String read(String file) {
    return DeviceSources.read(CLibrary.class, file);
  }

  private static void append(CharSequence code, Set<String> seen, StringBuilder out) {
    for (Matcher name = NAME.matcher(code); name.find(); ) {
      String definition = DEFINITIONS.get(name.group());
      if (definition != null && seen.add(name.group())) {
        append(definition, seen, out);
        out.append('\n').append(definition).append('\n');
      }
    }
  }

  private static Map<String, String> load() {
    Map<String, String> definitions = new HashMap<>();
    String integers = read("integers.c");
    define(integers.replace("$", "int"), definitions);
    define(integers.replace("$", "long"), definitions);
    String floats = read("floats.c");
    define(floats.replace("$", "float"), definitions);
    define(floats.replace("$", "double"), definitions);
    for (String functions : List.of("pairs.c", "powers.c", "angles.c", "ranges.c")) {
      define(read(functions), definitions);
    }
    return definitions;
  }

  private static void define(String source, Map<String, String> definitions) {
    for (String paragraph : source.split("\n\n", -1)) {
      Matcher name = DECLARED.matcher(paragraph);
      if (name.find()) {
        definitions.put(name.group(), paragraph.strip());
      }
    }
  }
}
