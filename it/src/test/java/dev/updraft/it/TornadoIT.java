package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import programs.Scale;

/** How the agent finds TornadoVM, and what it does without one. */
class TornadoIT extends JvmTest {
  private static final String SCALE = marking(Scale.class, "scale");

  @Test
  void withoutAnSdkTheBackEndIsOneWarningAndLoopsRunOnThreads() throws IOException {
    Run run = program(Scale.class).agent(SCALE, "backend=tornado", "when=always").runLikePlain();
    run.said("TornadoVM was not found", "TORNADOVM_HOME");
    assertEquals(1, run.err().lines().count(), run::toString);
    assertEquals(List.of("threads"), backends(run));
  }

  @Nested
  @EnabledIfEnvironmentVariable(named = "TORNADOVM_HOME", matches = ".+")
  class Installed {
    private final String home = System.getenv("TORNADOVM_HOME");

    @Test
    void autoFindsItThroughTheVariableWithNoFlagAndNoWarning() throws IOException {
      Run run =
          Backend.TORNADO.prepare(program(Scale.class)).agent(SCALE, "when=always").runLikePlain();
      assertEquals(List.of("tornado"), backends(run));
      assertEquals("", run.err());
    }

    @Test
    void autoFindsItThroughTheConfig() throws IOException {
      Run run =
          program(Scale.class)
              .on(Jdk.NEWEST)
              .agent("tornado-home: '" + home + "'\n" + SCALE, "when=always")
              .runLikePlain();
      assertEquals(List.of("tornado"), backends(run));
    }

    @Test
    void devicesListsItsDevicesAndVersion() throws IOException {
      Run run = Backend.TORNADO.prepare(updraft("devices")).run().succeeded();
      run.printed("tornado\n  0: ", " in " + home, "no JVM flags");
    }

    @Test
    void anApplicationThatItStartedKeepsItsOwnPlansAndOptions() throws IOException {
      Path source = folder.resolve("OwnTornado.java");
      try (InputStream in = Scale.class.getResourceAsStream("OwnTornado.java")) {
        Files.copy(in, source);
      }
      String jars = Path.of(home, "share/java/tornado") + "/*";
      String javac = Jdk.NEWEST.tool("javac").toString();
      start(List.of(javac, "-g", "-cp", jars, "-d", "classes", source.toString()), Map.of())
          .finish()
          .succeeded();
      String template = Files.readString(Path.of(home, "tornado-argfile.template"));
      Path argfile = write("argfile", template.replace("${TORNADOVM_HOME}", home));
      Jvm jvm = java("-cp", "classes", "OwnTornado").on(Jdk.NEWEST).flags("@" + argfile);
      // The kernel that it prints first lists its variables in no fixed order.
      String plain = jvm.run().succeeded().out();
      Run run = jvm.agent("offload:\n  - method: OwnTornado#marked\n", "when=always").run();
      run.succeeded().printed("void task(", plain.substring(plain.indexOf("count 1000")));
      assertEquals(5, run.log().of("launch").where("backend", "tornado").count());
    }
  }

  private static List<String> backends(Run run) throws IOException {
    return run.log().of("launch").values("backend");
  }
}
