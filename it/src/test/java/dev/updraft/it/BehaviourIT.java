package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import programs.Edges;
import programs.Limits;

/**
 * What a program could notice around its loops: other threads, its stack, its heap and the clock.
 */
class BehaviourIT extends JvmTest {
  private static final String LIMITS = marking(Limits.class, "bump", "divide", "scramble");

  @ParameterizedTest
  @ValueSource(strings = {"field", "call", "kernel"})
  void aClassInitialiserOnAnotherThreadHappensBeforeEachUseOfItsClass(String use)
      throws IOException {
    Run run =
        program(Edges.class, use)
            .offloading(Backend.OPENCL, marking(Edges.class, "gather", "gatherAbove"))
            .run();
    assertEquals("7", run.succeeded().out().strip());
    assertEquals(3, run.log().of("launch").count());
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "THREADS"})
  void aFirstCallNearTheEndOfTheStackLeavesTheAgentUsable(Backend backend) throws IOException {
    Run run = program(Limits.class, "stack").offloading(backend, LIMITS).runLikePlain();
    assertEquals("", run.err());
    assertTrue(run.log().of("launch").count() > 0);
  }

  @OnEachJdk
  void aRecursiveCallerKeepsItsDepth(Jdk jdk) throws IOException {
    Jvm jvm = program(Limits.class, "depth").on(jdk).flags("-Xint", "-Xss512k");
    int plain = Integer.parseInt(jvm.run().out().strip());
    int woven = Integer.parseInt(jvm.agent(LIMITS, "backend=opencl").run().out().strip());
    assertTrue(woven > 0.99 * plain, woven + " of " + plain);
  }

  @Test
  void aLoopWhoseCopiesWouldFillTheHeapRunsInSlices() throws IOException {
    Run run =
        program(Limits.class, "heap")
            .flags("-Xmx80m", "-XX:+ExitOnOutOfMemoryError")
            .offloading(Backend.THREADS, LIMITS)
            .runLikePlain();
    assertEquals(2 * 12_000_000, run.log().of("launch").sum("iterations"));
  }

  @Test
  void eachReadingOfTheClockWaitsForTheQueuedKernelsAndMovesNothing() throws IOException {
    Events log =
        program(Limits.class, "clock").offloading(Backend.OPENCL, LIMITS).runLikePlain().log();
    assertEquals(6, log.of("launch").count());
    // The first launch of a loop waits by itself.
    assertEquals(5, log.of("wait").count());
    // One element comes home as it is read, and the rest as the region ends.
    assertEquals(2, log.of("download").count());
  }

  @ParameterizedTest
  @CsvSource({"**#*, profitable", "org.eclipse.jdt.internal.compiler.parser.Parser#parse, always"})
  void aCompilerThatIsMarkedFitsTheHeapThatItFitsWithoutTheAgent(String pattern, String when)
      throws IOException {
    Path sources = Project.ROOT.resolve("examples/src/main/java/examples");
    Jvm ecj =
        java(
            "-cp",
            classPath(BatchCompiler.class),
            "org.eclipse.jdt.internal.compiler.batch.Main",
            "-17",
            "-nowarn",
            "-d",
            "out",
            sources.resolve("NBody.java"),
            sources.resolve("Runs.java"));
    Run run =
        ecj.flags("-Xmx96m", "-XX:+ExitOnOutOfMemoryError")
            .agent("offload: ['" + pattern + "']", "backend=threads", "when=" + when)
            .run()
            .succeeded();
    assertTrue(Files.exists(folder.resolve("out/examples/NBody.class")), run::toString);
    assertTrue(!when.equals("always") || run.log().of("refuse").count() > 20, run::toString);
  }
}
