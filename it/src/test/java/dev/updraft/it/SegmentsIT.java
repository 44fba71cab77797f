package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.ModernSource;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SegmentsIT extends JvmTest {
  private static final String CONFIG =
      Stream.of("scale", "records", "rows", "bulk", "raw", "far", "parallel", "wrapped*", "streams")
          .map(method -> "  - method: 'Segments#" + method + "'\n")
          .collect(Collectors.joining("", "offload:\n", ""));

  @TempDir static Path classes;

  @BeforeAll
  static void compile() throws IOException, InterruptedException {
    ModernSource.compile(
        Project.ROOT.resolve("it/src/test/resources/programs/Segments.java"), classes);
  }

  @ParameterizedTest
  @EnumSource(Backend.class)
  void segmentsOfEveryKindAndLayoutAreData(Backend backend) throws IOException {
    assertEquals(
        Map.of("scale", 3L, "records", 3L, "rows", 1L, "bulk", 1L, "raw", 1L, "parallel", 1L),
        launches(run("layouts", backend, CONFIG), backend));
  }

  @Test
  void whatTheJvmWouldRejectStaysOnTheJvm() throws IOException {
    Run run = run("throws", Backend.OPENCL, CONFIG);
    run.printed("WrongThreadException", "IllegalStateException", "IndexOutOfBoundsException");
    assertEquals(0, run.log().of("launch").count());
  }

  @ParameterizedTest
  @EnumSource(Backend.class)
  void theSegmentOfADirectBufferReachesFromItsPositionToItsLimit(Backend backend)
      throws IOException {
    Run run = run("wrapped", backend, CONFIG);
    run.printed("IndexOutOfBoundsException", "IllegalArgumentException", "IllegalStateException");
    assertEquals(Map.of("wrapped", 6L), launches(run, backend));
  }

  @Test
  void aPeeledIterationWhoseParallelStreamUsesAConfinedSegmentStaysOnTheJvm() throws IOException {
    Events log = run("streams", Backend.OPENCL, CONFIG).log();
    String layers = log.of("launch").values("site").get(0);
    assertEquals(2, log.of("launch").where("site", layers).count());
    assertEquals(
        List.of("its stream's threads would use a confined segment"),
        log.of("fallback").where("site", layers).values("detail"));
  }

  @ParameterizedTest
  @EnumSource(Backend.class)
  void offsetsMayPassFourGigabytes(Backend backend) throws IOException {
    Run run = run("large", backend, CONFIG);
    assertEquals(Map.of("far", 3L), launches(run, backend));
    assertTrue(run.log().of("upload").sum("bytes") <= 3 * 4 * 4096);
  }

  @Test
  void aSegmentStaysOnTheDeviceWithinARegionAndItsViewsAgree() throws IOException {
    Run run = run("regions", Backend.OPENCL, CONFIG);
    assertEquals(Map.of("scale", 26L, "bulk", 1L), launches(run, Backend.OPENCL));
    List<String> events =
        run.log().list().stream()
            .map(event -> event.get("event").asText())
            .filter(List.of("launch", "upload", "download")::contains)
            .toList();
    assertEquals(Collections.nCopies(20, "launch"), events.subList(1, 21));
  }

  @Test
  void aCopyBetweenASegmentAndAnArrayLeavesOtherDataOnTheDevice() throws IOException {
    Run run = run("copies", Backend.OPENCL, CONFIG);
    run.printed("closed");
    assertEquals(Map.of("scale", 9L, "bulk", 4L), launches(run, Backend.OPENCL));
    assertEquals(
        List.of(),
        run.log().of("download").values("why").stream()
            .filter(why -> why.contains("MemorySegment#copy"))
            .toList());
  }

  @Test
  void launchesOnSegmentsAreVerified() throws IOException {
    Run run = run("layouts", Backend.OPENCL, "verify: true\n" + CONFIG);
    assertEquals("", run.err());
    assertEquals(10, run.log().of("launch").count());
  }

  @Test
  void allThatAResidentObjectReachesIsUploadedOnce() throws IOException {
    String config = "offload:\n  - method: Segments#infer\n    resident: [model, name]\n";
    Run run = run("resident", Backend.OPENCL, config);
    run.said("the declaration of name in", "it reaches no array of numbers, buffer or segment");
    Events uploads = run.log().of("upload");
    assertEquals(30, run.log().of("launch").count());
    // Two models have two layers each, and share the bias and the scale.
    assertEquals(6, uploads.count() - uploads.where("array", "out").count());
  }

  @Test
  void residentDataThatALoopStoresToIsNoLongerKept() throws IOException {
    String config = "offload:\n  - method: Segments#train\n    resident: [model]\n";
    run("changes", Backend.OPENCL, config)
        .said(
            "stores to off-heap memory, which resident promises", "stores to out, which resident");
  }

  private Run run(String group, Backend backend, String config) throws IOException {
    Run run =
        java("-cp", classes, "Segments", group)
            .on(Jdk.NEWEST)
            .flags("--sun-misc-unsafe-memory-access=allow")
            .offloading(backend, config)
            .runLikePlain();
    assertEquals(0, run.log().where("reason", "internal-error").count(), run::toString);
    return run;
  }

  private static Map<String, Long> launches(Run run, Backend backend) throws IOException {
    return run.log().of("launch").where("backend", backend.word()).list().stream()
        .map(event -> event.get("site").asText().replaceAll(".*#(?:lambda\\$)?([a-z]+).*", "$1"))
        .collect(Collectors.groupingBy(method -> method, Collectors.counting()));
  }
}
