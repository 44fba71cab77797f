package dev.updraft.config;

import java.util.List;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;

/** Turns the YAML parser's errors into messages about the mistakes that usually cause them. */
final class SyntaxErrors {
  private static final int LONGEST_QUOTE = 100;

  private SyntaxErrors() {}

  static ConfigException explain(MarkedYamlEngineException error, String text, String name) {
    String context = error.getContext() == null ? "" : error.getContext();
    String problem = error.getProblem();
    List<String> lines = text.lines().toList();
    // The parser notices an open quote, an open bracket or a missing colon only on a later line.
    boolean beganEarlier = context.matches(".*(quoted scalar|simple key|flow (sequence|mapping))");
    int line =
        (beganEarlier ? error.getContextMark() : error.getProblemMark())
            .map(Mark::getLine)
            .orElse(0);
    String previous = lineAt(lines, line - 1);
    // A missing space or a tab makes a line swallow the next one, where the parser then complains.
    if (problem.contains("mapping values")
        && (lacksSpace(previous)
            || (hasTabIndent(previous) && !hasTabIndent(lineAt(lines, line))))) {
      line--;
    }
    String written = lineAt(lines, line);
    String quote = written.strip();
    if (quote.length() > LONGEST_QUOTE) {
      quote = quote.substring(0, LONGEST_QUOTE) + "...";
    }
    return new ConfigException(
        name + ":" + (line + 1), cause(context, problem, written) + ", in '" + quote + "'");
  }

  private static String cause(String context, String problem, String line) {
    if (problem.contains("escape") && line.contains("\\")) {
      return "a backslash between double quotes is an escape; put a Windows path in single quotes";
    }
    if (context.contains("quoted scalar")) {
      return "a quote is not closed";
    }
    if (context.contains("alias") || line.matches(".*[:-]\\s+\\*.*")) {
      return "a pattern that starts with * needs quotes";
    }
    if (context.contains("flow")) {
      return line.matches(".*\\[.*\\w\\[.*")
          ? "a section in a list needs quotes, as in [\"a[0:n]\"]"
          : "a bracket is not closed, or a comma is missing";
    }
    if (lacksSpace(line)) {
      return "a space must follow the colon";
    }
    if (context.contains("simple key")) {
      return "a colon must follow the key";
    }
    if (hasTabIndent(line)) {
      return "tabs put this line out of step with its neighbours; indent with spaces";
    }
    if (context.contains("block") || problem.contains("not allowed here")) {
      return "the indentation does not fit the lines above, or a value needs quotes ("
          + problem
          + ")";
    }
    return "this is not YAML (" + problem + ")";
  }

  static boolean lacksSpace(String line) {
    return line.matches("(?s)[\\s-]*+[\\w-]++:[^\\s:].*");
  }

  private static boolean hasTabIndent(String line) {
    return line.matches(" *\t.*");
  }

  private static String lineAt(List<String> lines, int index) {
    return index >= 0 && index < lines.size() ? lines.get(index) : "";
  }
}
