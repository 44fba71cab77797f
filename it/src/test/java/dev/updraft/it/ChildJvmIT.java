package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import programs.Parent;
import programs.Scale;

/** A JVM that gets the agent from the environment passes it on to every JVM that it starts. */
class ChildJvmIT extends JvmTest {
  private static final String FLAG =
      "-javaagent:" + Project.AGENT + "=my config.yaml,backend=threads,when=always,log=run.jsonl";
  private static final String QUOTED = "-Xss2m \"" + FLAG + "\"";

  @BeforeEach
  void writeConfig() throws IOException {
    write("my config.yaml", marking(Scale.class, "scale"));
  }

  @Test
  void aChildLeavesTheLiveLogAloneAndWritesItsOwn() throws IOException {
    write("run.jsonl", "what an earlier run left\n");

    Run run = program(Parent.class, ".").environment("JAVA_TOOL_OPTIONS", QUOTED).run();

    run.succeeded().printed("the child exited with 0");
    assertFalse(run.err().contains("updraft:"), run::toString);
    assertEquals(2, launches("run.jsonl"));
    assertEquals(1, launches("run-" + Files.readString(folder.resolve("child.pid")) + ".jsonl"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"})
  void aChildRunsWhereTheConfigIsNotFound(String variable) throws IOException {
    Files.createDirectory(folder.resolve("elsewhere"));

    program(Parent.class, "elsewhere")
        .environment(variable, QUOTED)
        .run()
        .succeeded()
        .printed("the child exited with 0")
        .said("warning: my config.yaml: no such file", "got the agent from " + variable);

    assertEquals(2, launches("run.jsonl"));
  }

  @Test
  void aMissingConfigOnTheCommandLineStopsTheJvmWhateverTheEnvironmentSays() throws IOException {
    Files.delete(folder.resolve("my config.yaml"));

    program(Scale.class).flags(FLAG).run().exited(2);
    program(Scale.class).flags(FLAG).environment("JAVA_TOOL_OPTIONS", QUOTED).run().exited(2);
  }

  @Test
  void aMistakeInAnInheritedConfigStopsTheJvm() throws IOException {
    write("my config.yaml", "bakend: opencl");

    program(Scale.class).environment("JAVA_TOOL_OPTIONS", QUOTED).run().exited(2).said("bakend");
  }

  private int launches(String log) throws IOException {
    return Events.read(folder.resolve(log)).of("launch").count();
  }
}
