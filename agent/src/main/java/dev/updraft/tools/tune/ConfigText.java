package dev.updraft.tools.tune;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Writes a config as YAML, with comments that no name from a class file can break out of. */
final class ConfigText {
  private static final int WIDTH = 100;
  private static final int ROW_INDENT = 12;

  /** What to say above a key. The key is commented out unless the config has it. */
  record Remark(OptionalKey key, String text) {}

  private final StringBuilder text = new StringBuilder();

  /** The text of a config without comments. */
  static String of(DraftConfig config) {
    ConfigText text = new ConfigText();
    List<Remark> keys = config.keys().stream().map(key -> new Remark(key, "")).toList();
    text.write(config, true, keys, method -> "");
    return text.toString();
  }

  /**
   * Writes the settings and the entries. Methods with the same keys share an entry.
   *
   * @param enabled false to comment out all entries
   * @param notes gives the comment on each method
   */
  void write(
      DraftConfig config, boolean enabled, List<Remark> remarks, UnaryOperator<String> notes) {
    config.settings().forEach(line -> text.append(line).append('\n'));
    text.append("offload:\n");
    Map<List<Optional<String>>, List<String>> groups = new LinkedHashMap<>();
    for (String method : config.methods()) {
      List<Optional<String>> lines =
          remarks.stream().map(remark -> remark.key.lineFor(method)).toList();
      groups.computeIfAbsent(lines, key -> new ArrayList<>()).add(method);
    }
    String margin = enabled ? "  " : "#  ";
    if (!enabled) {
      comment("  ", "To accept the keys, remove the first '#' of each line in this list.");
    }
    for (List<String> methods : groups.values()) {
      text.append(margin).append("- method:\n");
      for (String method : methods) {
        String note = notes.apply(method);
        text.append(margin).append("    - '").append(method).append("'");
        text.append(note.isEmpty() ? "" : "  # " + note).append('\n');
      }
      for (Remark remark : remarks) {
        boolean isLast =
            remarks.stream()
                .skip(remarks.indexOf(remark) + 1L)
                .noneMatch(later -> later.key.name().equals(remark.key.name()));
        boolean on = enabled ? config.keys().contains(remark.key) : isLast;
        remark.key.lineFor(methods.get(0)).ifPresent(line -> key(margin + "  ", remark, line, on));
      }
    }
  }

  private void key(String margin, Remark remark, String line, boolean on) {
    if (!remark.text.isEmpty()) {
      comment(margin, remark.text);
    }
    text.append(margin).append(on ? "" : "# ").append(line).append('\n');
  }

  /** Writes a comment, broken into lines between words. */
  void comment(String margin, String comment) {
    StringBuilder line = new StringBuilder(margin + "#");
    int empty = line.length();
    for (String word : comment.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", " ").split(" ", -1)) {
      if (line.length() > empty + WIDTH / 4 && line.length() + word.length() >= WIDTH) {
        text.append(line).append('\n');
        line.setLength(empty);
        // The rest of a row of a table stands to the right of its first column.
        line.append(comment.startsWith(" ") ? " ".repeat(ROW_INDENT) : "");
      }
      line.append(' ').append(word);
    }
    text.append(line.toString().stripTrailing()).append('\n');
  }

  void blankLine() {
    text.append('\n');
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
