package dev.updraft.startup.entry;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What {@code java -jar} calls. */
public final class Main {
  private static @Nullable Instrumentation instrumentation;

  private Main() {}

  /** The launcher calls this before {@link #main}. Listing TornadoVM's devices needs it. */
  public static void agentmain(@Nullable String options, Instrumentation given) {
    instrumentation = given;
  }

  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    IsolatedLoader.call(
        "dev.updraft.tools.cli.Updraft",
        "main",
        arguments,
        Objects.requireNonNull(instrumentation, "start the commands with java -jar"));
  }
}
