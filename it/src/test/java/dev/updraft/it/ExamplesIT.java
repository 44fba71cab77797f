package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.ModernSource;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ExamplesIT extends JvmTest {
  private static final int ROUNDS = 5;

  @ParameterizedTest
  @CsvSource({
    // example, size, and for one round: launches, bytes up, bytes down
    "VectorAddition,        10000,   1,  80000, 40000",
    "SmallSection,         100000,   1,   4008,  4000",
    "InPlaceUpdate,         10000,   1,  40000, 40000",
    "MatrixMultiply,           50,   1,  20000, 10000",
    "NestedMatrixMultiply,     50,   1,  40000, 20000",
    "Heat,                    102, 100,  43216, 40000", // the plate, and the border of its clone
    "NBody,                   500,   2,  10000,  8000",
    "ImageFilter,             102,   1,  10404, 10000"
  })
  void anExampleGivesTheSameResultAndMovesOnlyWhatItNeeds(
      String name, int size, int launches, int up, int down) throws IOException {
    Events device = example(name, size, Backend.OPENCL).runLikePlain().log();
    Events threads = example(name, size, Backend.THREADS).runLikePlain().log();

    assertEquals(ROUNDS * launches, device.of("launch").where("backend", "opencl").count());
    assertEquals(ROUNDS * launches, threads.of("launch").where("backend", "threads").count());
    assertAbout(ROUNDS * up, device.of("upload").sum("bytes"));
    assertAbout(ROUNDS * down, device.of("download").sum("bytes"));
  }

  @ParameterizedTest
  @EnumSource
  @Tag("quick")
  void aRunningTotalIsRefusedWithItsReason(Backend backend) throws IOException {
    Events log = example("RunningTotal", 10_000, backend).runLikePlain().log();

    assertEquals(0, log.of("launch").count());
    assertTrue(
        log.list().stream().anyMatch(e -> e.path("detail").asText().contains("out[")),
        log::toString);
  }

  @Test
  void theTransformerUploadsEachMatrixOnceAndGivesEachLaneAThread()
      throws IOException, InterruptedException {
    Path example = Project.ROOT.resolve("examples/transformer");
    ModernSource.compile(example.resolve("Transformer.java"), folder);
    Run run =
        java("-cp", folder, "Transformer", 320, 1, 3)
            .on(Jdk.NEWEST)
            .flags(ModernSource.VECTOR_MODULE, "-XX:TieredStopAtLevel=1")
            .flags("-Dupdraft.gpu-kernels=true", "-Dupdraft.trace-schedules=true")
            .offloading(Backend.OPENCL, Files.readString(example.resolve("Transformer.yaml")))
            .runLikePlain();
    run.said("one thread for each of 8 lanes");
    Events uploads = run.log().of("upload");
    assertEquals(
        5, uploads.list().stream().filter(e -> e.get("array").asText().endsWith("blocks")).count());
  }

  @Test
  void launchesAndTransfersAreJfrEventsToo() throws IOException {
    Events log =
        example("VectorAddition", 10_000, Backend.OPENCL)
            .flags("-XX:StartFlightRecording=filename=run.jfr")
            .run()
            .succeeded()
            .log();

    assertEquals(log.of("launch").sum("iterations"), recorded("Launch", "iterations"));
    assertEquals(ROUNDS * 120_000, recorded("Transfer", "bytes"));
    for (RecordedEvent event : RecordingFile.readAllEvents(folder.resolve("run.jfr"))) {
      if (event.getEventType().getName().startsWith("dev.updraft.")) {
        // The event begins before the work is timed, and ends after it. The two clocks differ.
        assertTrue(event.getDuration().toNanos() >= 0.9 * event.getLong("nanos"), event::toString);
      }
    }
  }

  private long recorded(String event, String field) throws IOException {
    List<RecordedEvent> events = RecordingFile.readAllEvents(folder.resolve("run.jfr"));
    return events.stream()
        .filter(each -> each.getEventType().getName().equals("dev.updraft." + event))
        .mapToLong(each -> each.getLong(field))
        .sum();
  }

  private Jvm example(String name, int size, Backend backend) throws IOException {
    String config = Files.readString(Project.ROOT.resolve("examples/" + name + ".yaml"));
    return java("-cp", Project.EXAMPLES, "examples." + name, size).offloading(backend, config);
  }

  /** Sending a small gap along can be cheaper than leaving it out. */
  private static void assertAbout(long expected, long bytes) {
    assertEquals(expected, bytes, expected * 0.02);
  }
}
