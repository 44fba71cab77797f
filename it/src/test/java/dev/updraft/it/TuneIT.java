package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import dev.updraft.it.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import programs.Tunable;

/** The command around the tuner, whose decisions {@code TunerTest} covers. */
class TuneIT extends JvmTest {
  private static final String RELAX = "programs.Tunable#relax(double[])";

  @Test
  void writesAConfigThatTheAgentTakes() throws IOException {
    write("as is", "an argument file, which tune must not read");
    Run run = tune(Jdk.NEWEST, "gains", "@as is").run().succeeded();
    run.said("runs the program several times", "run 1, profiling", "checking against the JVM");
    String config = Files.readString(folder.resolve("offload.yaml"));
    if (run.out().startsWith("Nothing pays")) {
      // A machine that is busy enough hides any gain.
      run.printed("programs.Tunable#relax:", "marks no method");
    } else {
      run.printed("times as fast", "1 offloaded loop to agree with the JVM", "remaining time");
      assertTrue(config.contains("- '" + RELAX + "'"), config);
    }
    program(Tunable.class, "idles").agent(config).run().succeeded();
    assertLeftOnly("offload.yaml");
  }

  @Test
  void aScriptWithoutAHotLoopGetsAnEmptyConfigAndAReason() throws IOException {
    String java = Jdk.CURRENT.tool("java") + " -cp " + classPath(Tunable.class);
    write("start.sh", java + " programs.Tunable idles");
    updraft("tune", "--output", "c.yaml", "sh", "start.sh")
        .run()
        .succeeded()
        .printed("Nothing pays. No loop of the program holds any of its time.");
    assertTrue(Files.readString(folder.resolve("c.yaml")).contains("\noffload:\n"));
  }

  @Test
  void aFailingProgramIsShownAndLeavesNothing() throws IOException {
    tune(Jdk.CURRENT, "fails").run().exited(1).said("fails without the agent", "no input");
    assertLeftOnly();
  }

  @Test
  void neverOverwritesUnasked() throws IOException {
    Path config = write("offload.yaml", "# by hand");
    tune(Jdk.CURRENT, "fails").run().exited(1).said("offload.yaml exists", "--force");
    updraft("tune", "--force", "--", "false").run().exited(1).said("fails without the agent");
    assertEquals("# by hand", Files.readString(config));
  }

  @Test
  void anInterruptEndsTheProgramAndItsChildren() throws IOException, InterruptedException {
    Running tune = tune(Jdk.CURRENT, "hangs").start();
    Path pids = folder.resolve("pids");
    while (!Files.exists(pids) || Files.size(pids) == 0) {
      assertTrue(handle(tune.pid()).isPresent(), tune.err());
      Thread.sleep(20);
    }
    handle(tune.pid()).orElseThrow().destroy();
    tune.finish().exited(143);
    for (String pid : Files.readString(pids).split(" ")) {
      // A process that has ended but is not yet reaped has no command.
      assertEquals(Optional.empty(), handle(pid).flatMap(process -> process.info().command()));
    }
    assertLeftOnly();
  }

  @Test
  void aRunningJvmIsTunedAndLeftDetached() throws IOException {
    Running server = program(Tunable.class, "serves").start();
    assertEquals("serving", server.ask(""));
    updraft("tune", server.pid(), "--seconds", 1, "--backend", "threads")
        .run()
        .succeeded()
        .said("run 2, marking 2 methods");
    assertTrue(Files.readString(folder.resolve("offload.yaml")).contains("Tunable#relax"));
    updraft("status", server.pid()).run().succeeded().printed("the agent is not attached");
  }

  private Jvm tune(Jdk jdk, String... arguments) throws IOException {
    List<Object> words = new ArrayList<>(List.of("tune", "--backend", "threads", "--"));
    // Under this clock a loop waits for its analysis, however busy the machine is.
    words.addAll(List.of(jdk.tool("java"), "-Dupdraft.simulated-clock=1"));
    words.addAll(List.of("-cp", classPath(Tunable.class), "programs.Tunable"));
    words.addAll(List.of(arguments));
    Path temporary = Files.createDirectories(folder.resolve("tmp"));
    return updraft(words.toArray()).on(jdk).flags("-Djava.io.tmpdir=" + temporary);
  }

  private void assertLeftOnly(String... configs) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      List<String> names = files.map(file -> file.getFileName().toString()).toList();
      assertEquals(
          List.of(configs),
          names.stream().filter(name -> name.matches("offload.yaml|.*updraft-tune.*")).toList());
    }
  }

  private static Optional<ProcessHandle> handle(String pid) {
    return ProcessHandle.of(Long.parseLong(pid));
  }
}
