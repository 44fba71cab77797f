package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import programs.Advised;

/**
 * Follows each kind of advice that {@code report} gives. The gain is seen in what moves and where
 * loops run, which does not depend on the machine's speed.
 */
class AdviceIT extends JvmTest {
  @Test
  void anArrayThatNeverChangesIsUploadedOnceWhenResident() throws IOException {
    String config = marking(Advised.class, "look");
    Events before = advised("look", config, "table was uploaded 30 times", "declare it resident");
    assertMovesLess(before, run("look", config + "    resident: [table]\n"));
  }

  @Test
  void anArrayThatComesHomeStaysWhenTheMethodAroundIsMarked() throws IOException {
    Events before =
        advised("scale", marking(Advised.class, "scale"), "Mark a method that holds all its uses");
    assertMovesLess(before, run("scale", marking(Advised.class, "scale", "repeat")));
  }

  @Test
  void aPrivateArrayStaysUnderPrivateState() throws IOException {
    String config = marking(Advised.class, "step");
    Events before = advised("step", config, "'private-state: true' would keep state");
    assertMovesLess(before, run("step", config + "    private-state: true\n"));
  }

  @Test
  void aSumIsOffloadedUnderReassociate() throws IOException {
    String config = marking(Advised.class, "sum");
    assertEquals(0, advised("sum", config, "'reassociate: true'").of("launch").count());
    assertEquals(2, run("sum", config + "    reassociate: true\n").log().of("launch").count());
  }

  @Test
  void aLoopWithExpReachesTheDeviceUnderMathSpec() throws IOException {
    String config = marking(Advised.class, "grow");
    Events before = advised("grow", config, "'math: spec'");
    Events after = run("grow", config + "    math: spec\n").log();
    assertEquals(List.of("threads"), before.of("launch").values("backend"));
    assertEquals(List.of("opencl"), after.of("launch").values("backend"));
  }

  @Test
  void tinyLaunchesStopUnderWhenProfitable() throws IOException {
    String config = marking(Advised.class, "scale");
    Run before = program(Advised.class, "tiny").offloading(Backend.THREADS, config).run();
    report(before).printed("20,000 launches took", "use when: profitable");
    Run after = program(Advised.class, "tiny").agent(config, "backend=threads").run().succeeded();
    assertEquals(0, after.log().of("launch").count());
  }

  private Events advised(String way, String config, String... advice) throws IOException {
    Run run = run(way, config);
    Run report = report(run).printed(advice);
    assertEquals(way.equals("look"), report.out().contains("resident"), report::toString);
    return run.log();
  }

  private Run report(Run run) throws IOException {
    return updraft("report", run.succeeded().logFile()).run().succeeded();
  }

  private Run run(String way, String config) throws IOException {
    return program(Advised.class, way).offloading(Backend.OPENCL, config).run().succeeded();
  }

  private static void assertMovesLess(Events before, Run after) throws IOException {
    long bytes = after.log().of("upload").sum("bytes");
    assertTrue(10 * bytes < before.of("upload").sum("bytes"), after::toString);
  }
}
