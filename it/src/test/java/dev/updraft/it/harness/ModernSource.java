package dev.updraft.it.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Compiles programs that use segments and the Vector API, which the build's own JDK may lack. */
public final class ModernSource {
  public static final String VECTOR_MODULE = "--add-modules=jdk.incubator.vector";

  private ModernSource() {}

  /** Compiles with {@link Jdk#NEWEST}, or skips the test if that is too old. */
  public static void compile(Path source, Path classes) throws IOException, InterruptedException {
    assumeTrue(Jdk.NEWEST.release() >= 25, "JDK 25 is not installed beside this one");
    Process javac =
        new ProcessBuilder(
                Jdk.NEWEST.tool("javac").toString(),
                "-J-XX:TieredStopAtLevel=1",
                "-g",
                VECTOR_MODULE,
                "-d",
                classes.toString(),
                source.toString())
            .redirectErrorStream(true)
            .start();
    String messages = new String(javac.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, javac.waitFor(), messages);
  }
}
