package dev.updraft.it.harness;

import java.net.URISyntaxException;
import java.nio.file.Path;

/** Where the build left things. */
public final class Project {
  public static final Path ROOT = Path.of(System.getProperty("updraft.root")).normalize();
  public static final Path AGENT = ROOT.resolve("agent/target/updraft-agent.jar");
  public static final Path EXAMPLES = ROOT.resolve("examples/target/updraft-examples.jar");

  private Project() {}

  /** The jar or folder that holds a class of the tests or of their libraries. */
  public static Path locationOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
