package dev.updraft.it.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Locale;

/** The back ends, for {@code @EnumSource}. */
public enum Backend {
  OPENCL,
  THREADS,
  TORNADO;

  /** Its name in a config and in the log. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Gives a JVM what this back end needs, or skips the test where TornadoVM is not installed. */
  public Jvm prepare(Jvm jvm) {
    if (this != TORNADO) {
      return jvm;
    }
    String home = System.getenv("TORNADOVM_HOME");
    assumeTrue(home != null, "TORNADOVM_HOME is not set");
    return jvm.on(Jdk.NEWEST).environment("TORNADOVM_HOME", home);
  }
}
