package dev.updraft.startup.boot;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Recognises a {@code -javaagent} flag that came from the environment, as in a child JVM. */
final class InheritedOptions {
  private static final List<String> VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  /**
   * The flags that have been attributed to a variable. A flag that occurs a second time is on the
   * command line too.
   */
  private static final Set<String> EXPLAINED = new HashSet<>();

  private InheritedOptions() {}

  /** The variable that gave the agent these options, or an empty text. */
  static synchronized String source(String options) {
    String flagEnd = "=" + unquoted(options) + " ";
    for (String variable : VARIABLES) {
      String flags = unquoted(System.getenv().getOrDefault(variable, "")) + " ";
      int agent = flags.indexOf("-javaagent:");
      if (agent >= 0 && flags.indexOf(flagEnd, agent) >= 0 && EXPLAINED.add(variable + flagEnd)) {
        return variable;
      }
    }
    return "";
  }

  /** The JVM removes quotes, and takes any white space for the end of a flag. */
  private static String unquoted(String text) {
    return text.replaceAll("[\"']", "").replaceAll("\\s", " ");
  }
}
