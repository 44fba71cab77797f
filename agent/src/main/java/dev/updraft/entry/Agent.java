package dev.updraft.entry;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/** What the JVM calls to start the agent. */
public final class Agent {
  private static final String BOOT = "dev.updraft.boot.Boot";

  private Agent() {}

  /** For {@code -javaagent}. */
  public static void premain(@Nullable String options, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    Prefetch.start(IsolatedLoader.instance());
    IsolatedLoader.call(BOOT, "premain", options == null ? "" : options, instrumentation);
  }

  /** For the commands that work on a running JVM. */
  public static void agentmain(@Nullable String request, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    IsolatedLoader.call(BOOT, "agentmain", request == null ? "" : request, instrumentation);
  }
}
