package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static programs.Layers.LAYERS;
import static programs.Layers.N;
import static programs.Layers.STEPS;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import programs.GatedLayers;
import programs.Layers;

/** A loop over layers runs on the device, one iteration at a time. */
class PeelingIT extends JvmTest {
  private Run run(String which) throws IOException {
    return program(Layers.class, which)
        .flags("-Dupdraft.gpu-kernels=true", "-Dupdraft.trace-schedules=true")
        .offloading(
            Backend.OPENCL, marking(Layers.class, "forward", "prime", "shorten", "count", "vary"))
        .runLikePlain();
  }

  @Test
  void eachIterationIsOneLaunchAndTheDataStaysOnTheDevice() throws IOException {
    Events log = run("forward").said("[peeling, fusion]", "3 phases in one work-group").log();
    assertEquals(STEPS * LAYERS, log.of("launch").where("backend", "opencl").count());
    assertEquals(1, log.of("launch").values("site").size());
    // The weights of each layer travel once, and so does x.
    assertEquals(4L * N * (LAYERS + 1), log.of("upload").sum("bytes"));
    List<String> events = log.list().stream().map(event -> event.get("event").asText()).toList();
    assertTrue(events.indexOf("download") > events.lastIndexOf("launch"), events::toString);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anActivationAndAResidualJoinTheMatVecsBeforeThem(boolean chained) throws IOException {
    Run run =
        program(GatedLayers.class, chained)
            .flags("-Dupdraft.gpu-kernels=true", "-Dupdraft.trace-schedules=true")
            .offloading(Backend.OPENCL, marking(GatedLayers.class, "forward"))
            .runLikePlain();
    List<String> kernels = run.err().lines().filter(line -> line.contains("axes")).toList();
    assertEquals(2, kernels.size(), kernels::toString);
    assertTrue(kernels.stream().allMatch(line -> line.endsWith("of 8 lanes")), kernels::toString);
  }

  @Test
  void anExceptionComesFromTheOriginalCodeWithTheStateOfTheJvm() throws IOException {
    Run run = run("throw").printed("Index 600 out of bounds for length 600 in forward", "3 visits");
    Events log = run.said("peeling").log();
    String layers = log.of("launch").values("site").get(0);
    assertEquals(List.of("exception"), log.of("fallback").where("site", layers).values("reason"));
  }

  @Test
  void aFusedLoopThatFewThreadsEnterRunsBetweenTwoSums() throws IOException {
    run("count").said("4 phases in one work-group");
  }

  @Test
  void aLimitThatAnIterationSetsHoldsForItsAccesses() throws IOException {
    run("shorten").printed("beyond the limit", "2 visits");
  }

  @ParameterizedTest
  @ValueSource(strings = {"vary", "varyAndCount"})
  void eachIterationSeesTheValuesThatHaveChangedSinceTheLast(String which) throws IOException {
    assertEquals(STEPS * LAYERS, run(which).said("peeling").log().of("launch").count());
  }

  @Test
  void aPlanForAllIterationsMayFinishAPeeledEntry() throws IOException {
    Events launches = run("prime").said("peeling").log().of("launch");
    assertEquals(3, launches.count());
    assertEquals(1, launches.values("site").size());
  }
}
