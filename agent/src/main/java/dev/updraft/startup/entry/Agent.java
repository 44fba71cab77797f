package dev.updraft.startup.entry;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/** What the JVM calls to start the agent. */
public final class Agent {
  private static final String BOOT = "dev.updraft.startup.boot.Boot";

  private Agent() {}

  /** For {@code -javaagent}. */
  public static void premain(@Nullable String options, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    if (mayStart()) {
      Prefetch.start(IsolatedLoader.instance());
      IsolatedLoader.call(BOOT, "premain", options == null ? "" : options, instrumentation);
    }
  }

  /** For the commands that work on a running JVM. */
  public static void agentmain(@Nullable String request, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    if (IsolatedLoader.exists() || mayStart()) {
      IsolatedLoader.call(BOOT, "agentmain", request == null ? "" : request, instrumentation);
    }
  }

  /**
   * Whether no security manager is installed. One may forbid even creating a class loader, so this
   * method needs no permission at all.
   */
  @SuppressWarnings("removal")
  private static boolean mayStart() {
    if (System.getSecurityManager() == null) {
      return true;
    }
    System.err.println(
        "updraft: warning: a security manager is installed, so the program runs without the agent");
    return false;
  }
}
