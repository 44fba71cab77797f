package dev.updraft.support;

import java.util.Optional;

/** Reads the JVM's boolean {@code -XX} options without loading its management classes. */
public final class JvmOptions {
  private JvmOptions() {}

  /** Whether the JVM is known to have been started with {@code -XX:-name}. */
  public static boolean isOff(String name) {
    return arguments().map(all -> sets(all, '-', name)).orElse(false);
  }

  /** False only if the JVM is known not to have been started with {@code -XX:+name}. */
  static boolean mayBeOn(String name) {
    return arguments().map(all -> sets(all, '+', name)).orElse(true);
  }

  /** The last mention of an option counts. One from a flags file lacks the {@code -XX:}. */
  static boolean sets(String[] arguments, char sign, String name) {
    boolean sets = false;
    for (String argument : arguments) {
      String option = argument.startsWith("-XX:") ? argument.substring(4) : argument;
      if (option.length() == name.length() + 1 && option.endsWith(name)) {
        sets = option.charAt(0) == sign;
      }
    }
    return sets;
  }

  private static Optional<String[]> arguments() {
    try {
      Class<?> vm = Class.forName("jdk.internal.misc.VM");
      return Optional.ofNullable((String[]) vm.getMethod("getRuntimeArguments").invoke(null));
    } catch (ReflectiveOperationException | SecurityException notExported) {
      return Optional.empty();
    }
  }
}
