package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import programs.Scale;
import programs.Visibility;

class StartIT extends JvmTest {
  private static final String CONFIG = marking(Scale.class, "scale");

  @OnEachJdk
  @Tag("quick")
  void theJarWorksWhereverItIsCopiedAndSaysNothing(Jdk jdk) throws IOException {
    Path config = write("my files, new!/offload.yaml", "log: run.jsonl\n" + CONFIG);
    Path jar = Files.copy(Project.AGENT, config.resolveSibling("copy.jar"));

    Run run = program(Scale.class).on(jdk).flags("-javaagent:" + jar + "=" + config).run();

    assertEquals(program(Scale.class).run(), run.succeeded());
    assertTrue(Files.exists(folder.resolve("run.jsonl")));
  }

  @OnEachJdk
  void theApplicationSeesNoLibraryOfTheAgentAndNoMoreOfTheJdk(Jdk jdk) throws IOException {
    program(
            Visibility.class,
            "org.objectweb.asm.ClassReader",
            "dev.updraft.asm.ClassReader",
            "org.jocl.CL",
            "org.snakeyaml.engine.v2.api.Load",
            "dev.updraft.startup.boot.Boot")
        .on(jdk)
        .agent(marking(Visibility.class, "main"))
        .runLikePlain();
  }

  @Test
  @Tag("quick")
  void aWrongConfigStopsTheJvmBeforeMain() throws IOException {
    Run run = program(Scale.class).agent("info: true\nbakend: opencl\n").run().exited(2);

    run.said(".yaml:2: unknown key 'bakend'", "did you mean 'backend'?");
    assertEquals(1, run.err().lines().count());
    assertEquals("", run.out());
  }

  static Stream<Arguments> configsPastALimit() {
    String laughs = "a: &a [" + "x,".repeat(300) + "]\nb: [" + "*a,".repeat(300) + "]\n";
    return Stream.of(
        Arguments.of("limit of 1 MB", "#".repeat(40 << 20)),
        Arguments.of("limit of 16", "log: " + "[".repeat(1_000_000)),
        Arguments.of("limit of 1000 characters", "log: " + "x".repeat(1_000_000)),
        Arguments.of("limit of 50000 values", "offload: [" + "a,".repeat(500_000) + "]"),
        Arguments.of("limit of 50000 values", laughs));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("configsPastALimit")
  void aConfigPastALimitIsRefusedUnderASmallHeap(String limit, String config) throws IOException {
    program(Scale.class).flags("-Xmx32m").agent(config).run().exited(2).said(limit);
  }

  @Test
  void aLogThatCannotBeWrittenIsOneWarning() throws IOException {
    write("offload.yaml", "log: no/such/folder/run.jsonl\n" + CONFIG);
    Run run = program(Scale.class).flags("-javaagent:" + Project.AGENT + "=offload.yaml").run();

    run.succeeded().said("cannot write the log no/such/folder/run.jsonl");
    assertEquals(1, run.err().lines().count());
  }

  @Test
  void loopKeysBeyondWhatAKernelCanUseAreOneWarningAndTheLoopIsOffloaded() throws IOException {
    String config = CONFIG + "    loops: {index: 0, collapse: 16, vector-length: 1024}\n";

    Run run = program(Scale.class).offloading(Backend.OPENCL, config).run().succeeded();

    run.said("'collapse: 16' counts as 6", "'vector-length: 1024' counts as 256");
    assertEquals(1, run.err().lines().count());
    assertEquals(program(Scale.class).run().out(), run.out());
    assertTrue(run.log().of("launch").where("backend", "opencl").count() > 0);
  }

  @Test
  void aSecondAgentIsIgnored() throws IOException {
    program(Scale.class)
        .flags("-javaagent:" + Project.AGENT + "=" + write("first.yaml", CONFIG))
        .agent("not even a config")
        .run()
        .succeeded()
        .said("the agent is given twice");
  }
}
