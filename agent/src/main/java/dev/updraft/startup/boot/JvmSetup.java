package dev.updraft.startup.boot;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Set;

/**
 * Gives the isolated loader the access that it needs, once. The JDK's internals are exported to
 * that loader alone, never to the application.
 */
public final class JvmSetup {
  private static final String ACCESS = "jdk.internal.access";

  private static boolean prepared;

  private JvmSetup() {}

  /** Must run before any other part of the agent. */
  public static synchronized void prepare(Instrumentation instrumentation) {
    if (prepared) {
      return;
    }
    Set<Module> agent = Set.of(JvmSetup.class.getModule());
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of(ACCESS, agent, "jdk.internal.misc", agent),
        Map.of("java.lang.invoke", agent),
        Set.of(),
        Map.of());
    prepared = true;
  }

  /** The agent's own jar. */
  public static File jar() throws IOException {
    try {
      return new File(JvmSetup.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }
}
