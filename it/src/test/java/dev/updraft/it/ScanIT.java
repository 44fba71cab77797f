package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import programs.Profiled;

/** The two commands that read a class path and run nothing. */
class ScanIT extends JvmTest {

  @OnEachJdk
  void aProfileRanksByTimeAndExplainsAHotLoopThatStays(Jdk jdk) throws IOException {
    program(Profiled.class, "app.jfr").on(jdk).flags("-XX:+UseG1GC").run().succeeded();

    Run scan =
        updraft("scan", "--class-path", classPath(Profiled.class), "--profile", "app.jfr")
            .on(jdk)
            .run()
            .succeeded();

    List<String> marked = scan.out().lines().filter(line -> line.contains("- method")).toList();
    assertEquals("  - method: 'programs.Profiled#hot(double[])'", marked.get(0));
    assertEquals(3, marked.size(), scan::toString);
    scan.printed("- method: 'programs.Profiled#warm(", "- method: 'programs.Profiled#throughAn");
    assertFalse(scan.err().contains("wrong lines"), scan::toString);
    assertTrue(
        scan.out().matches("(?s).*\n# +\\d+% programs.Profiled#chained.*values\\[.*"), scan.out());
  }

  @Test
  void aProfileWithoutSafepointsInLoopsIsAWarning() throws IOException {
    program(Profiled.class, "app.jfr").flags("-XX:+UseSerialGC").run().succeeded();
    updraft("scan", "--class-path", classPath(Profiled.class), "--profile", "app.jfr")
        .run()
        .succeeded()
        .said("may place samples at the wrong lines", "-XX:+DebugNonSafepoints");
  }

  @OnEachJdk
  void theConfigFromASpringBootJarCanBeExplained(Jdk jdk) throws IOException {
    Path boot = folder.resolve("boot.jar");
    try (FileSystem jar = FileSystems.newFileSystem(boot, Map.of("create", true))) {
      Files.copy(
          Project.EXAMPLES, Files.createDirectories(jar.getPath("BOOT-INF/lib")).resolve("e.jar"));
    }

    updraft("scan", "--class-path", boot, "--output", "c.yaml").on(jdk).run().succeeded();
    Run explained = updraft("explain", "--class-path", boot, "c.yaml").on(jdk).run().succeeded();

    explained.printed("examples.MatrixMultiply#multiply", "examples.NBody#step", ": offloaded");
    assertTrue(!explained.out().contains("RunningTotal"), explained.out());
  }

  @Test
  void scanKeepsAFileThatExists() throws IOException {
    Path config = write("c.yaml", "# tuned by hand");

    updraft("scan", "--class-path", Project.EXAMPLES, "--output", config)
        .run()
        .exited(1)
        .said("exists");

    assertEquals("# tuned by hand", Files.readString(config));
  }

  @Test
  void explainGivesSectionsReasonsAndKernels() throws IOException {
    write("c.yaml", "offload: [examples.VectorAddition#add, examples.RunningTotal#accumulate]");

    updraft("explain", "--kernel", "--class-path", Project.EXAMPLES, "c.yaml")
        .run()
        .succeeded()
        .printed("copyin(a[0:n], b[0:n]) copyout(c[0:n])", "not offloaded: out[i]", "KERNEL void");
  }

  @Test
  void explainPrintsTheIrAfterEveryPassOrAfterTheNamedOnes() throws IOException {
    write("c.yaml", "offload: [examples.VectorAddition#add]");

    updraft("explain", "--ir", "--class-path", Project.EXAMPLES, "c.yaml")
        .run()
        .succeeded()
        .printed("after lift:", "after fission:", "after collapse:", "kernel %i0 < ", "= load a[");
    Run named =
        updraft("explain", "--ir-after", "induction", "--class-path", Project.EXAMPLES, "c.yaml")
            .run()
            .succeeded();
    assertEquals(
        List.of("after induction:"),
        named.out().lines().map(String::strip).filter(line -> line.startsWith("after ")).toList());
    updraft("explain", "--ir-after", "inline", "--class-path", Project.EXAMPLES, "c.yaml")
        .run()
        .exited(2)
        .said("no pass 'inline'", "dead-code");
  }
}
