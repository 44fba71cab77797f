package dev.updraft.it.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A test that starts processes in a folder of its own. None outlives it. */
public abstract class JvmTest {
  @TempDir protected Path folder;

  private final List<Running> started = new ArrayList<>();

  /** A JVM with these arguments after its options. */
  protected Jvm java(Object... arguments) {
    return new Jvm(this, Stream.of(arguments).map(String::valueOf).toList());
  }

  /** A JVM for a main class from the package {@code programs}. */
  protected Jvm program(Class<?> main, Object... arguments) {
    return java(joined(arguments, "-cp", classPath(main), main.getName()));
  }

  /** A JVM for one of the jar's commands. */
  protected Jvm updraft(Object... arguments) {
    return java(joined(arguments, "-jar", Project.AGENT)).flags("-XX:TieredStopAtLevel=1");
  }

  /** The jars and folders that hold these classes. */
  protected static String classPath(Class<?>... types) {
    return Stream.of(types)
        .map(type -> Project.locationOf(type).toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** The text of a config that marks methods of a class. */
  protected static String marking(Class<?> type, String... methods) {
    return Stream.of(methods)
        .map(method -> "  - method: '" + type.getName() + "#" + method + "'\n")
        .collect(Collectors.joining("", "offload:\n", ""));
  }

  protected Path write(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  /** Starts any command. What the machine's environment says to a JVM or the agent is left out. */
  protected Running start(List<String> command, Map<String, String> environment)
      throws IOException {
    return start(command, environment, null);
  }

  Running start(List<String> command, Map<String, String> environment, Path log)
      throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "TORNADOVM_HOME")
        .forEach(builder.environment()::remove);
    builder.environment().putAll(environment);
    Running running = new Running(builder, Files.createTempFile(folder, "errors", ".txt"), log);
    started.add(running);
    return running;
  }

  @AfterEach
  void killWhatStillRuns() {
    started.forEach(Running::kill);
  }

  private static Object[] joined(Object[] last, Object... first) {
    return Stream.concat(Stream.of(first), Stream.of(last)).toArray();
  }
}
