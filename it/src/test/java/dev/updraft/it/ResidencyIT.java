package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static programs.Resident.N;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.Batches;
import programs.HotAccessor;
import programs.Resident;

class ResidencyIT extends JvmTest {
  private static final String CONFIG =
      """
      offload:
        - method: programs.Resident#step
          private-state: true
        - method: programs.Resident#gather
          copyin: ["table[0:used]"]
        - method: programs.Resident#scaleInAPool
        - method: programs.Resident#solveAndExit
      """;

  @ParameterizedTest
  @EnumSource(Backend.class)
  @Tag("quick")
  void dataStaysAndTheProgramSeesWhatItAlwaysDid(Backend backend) throws IOException {
    check(program(Resident.class).offloading(backend, CONFIG).runLikePlain(), backend);
  }

  @Test
  void soItDoesOnTheNewestJdk() throws IOException {
    check(
        program(Resident.class).on(Jdk.NEWEST).offloading(Backend.OPENCL, CONFIG).runLikePlain(),
        Backend.OPENCL);
  }

  @OnEachJdk
  void anAccessorCompiledOutsideAnyRegionStillSeesCurrentData(Jdk jdk) throws IOException {
    Events log =
        program(HotAccessor.class)
            .on(jdk)
            .offloading(Backend.OPENCL, "offload: [{method: programs.HotAccessor#solve}]")
            .runLikePlain()
            .log();
    assertEquals(4, log.of("launch").count());
    assertEquals(2 * 4L * HotAccessor.N, log.of("upload").sum("bytes"));
    assertEquals(2 * 4L * HotAccessor.N + 4, log.of("download").sum("bytes"));
  }

  @Test
  void theEndOfAConstructorDownloadsWhatWasWrittenAndDropsNothing() throws IOException {
    Events log = batches("steps");

    assertEquals(
        8L * Batches.ROWS * Batches.COLUMNS, log.of("upload").where("array", "rows").sum("bytes"));
    assertEquals(2 * 8L * Batches.ROWS, log.of("download").sum("bytes"));
  }

  @Test
  void aMatrixThatLosesManyScatteredRowsIsDownloadedAtOnce() throws IOException {
    Events log = batches("batch");

    assertEquals(3, log.of("launch").count());
    assertTrue(
        log.of("download").count() < Batches.ROWS / 10, () -> "" + log.of("download").count());
  }

  private Events batches(String method) throws IOException {
    return program(Batches.class, method)
        .offloading(Backend.OPENCL, marking(Batches.class, method))
        .runLikePlain()
        .log();
  }

  private static void check(Run run, Backend backend) throws IOException {
    Events log = run.log();
    assertEquals(
        List.of(5, 1, 1, 10),
        Stream.of("#step", "#gather", "#scaleInAPool", "#smooth")
            .map(method -> in(log.of("launch"), method).count())
            .toList());
    if (backend == Backend.THREADS) {
      return;
    }
    Events up = log.of("upload");
    assertEquals(4L * N, up.where("array", "state").sum("bytes"));
    assertEquals(4L * N, log.of("download").where("array", "copy of state").sum("bytes"));
    assertEquals(4L * 100, up.where("array", "table").sum("bytes"));
    assertEquals(4L * N, in(up, "#smooth").sum("bytes"));
    assertEquals(4L * (N - 2 + 9), in(log.of("download"), "#solveAndExit").sum("bytes"), 8);
    assertTrue(log.of("download").values("why").toString().contains("java.lang.System#exit"));
  }

  private static Events in(Events events, String method) {
    return new Events(
        events.list().stream().filter(each -> each.get("site").asText().contains(method)).toList());
  }
}
