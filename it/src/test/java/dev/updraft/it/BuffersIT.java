package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.BufferReads;
import programs.Buffers;

class BuffersIT extends JvmTest {
  private static final String CONFIG =
      marking(Buffers.class, "axpy", "convert", "count", "clamp", "unsafe*");

  @ParameterizedTest
  @EnumSource(Backend.class)
  void buffersAreDataUnlessTheyOverlapOrThrow(Backend backend) throws IOException {
    assertOffloaded(
        program(Buffers.class).offloading(backend, CONFIG).runLikePlain().log(), backend);
  }

  @Test
  void theNewestJdksBuffersAreOffloadedAndVerified() throws IOException {
    var run =
        program(Buffers.class)
            .on(Jdk.NEWEST)
            .offloading(Backend.THREADS, "verify: true\n" + CONFIG)
            .runLikePlain();
    assertEquals("", run.err());
    assertOffloaded(run.log(), Backend.THREADS);
  }

  @Test
  void theHostReadsSingleNumbersOfBuffersWithoutEndingAnyStay() throws IOException {
    Events log =
        program(BufferReads.class)
            .offloading(Backend.OPENCL, marking(BufferReads.class, "run"))
            .runLikePlain()
            .log();

    assertEquals(2 * BufferReads.STEPS, log.of("launch").where("backend", "opencl").count());
    assertEquals(3, log.of("upload").count());
  }

  private static void assertOffloaded(Events log, Backend backend) {
    Map<String, Long> launches =
        log.of("launch").where("backend", backend.word()).list().stream()
            .collect(
                Collectors.groupingBy(
                    event -> event.get("site").asText().split("[#:]", -1)[1],
                    Collectors.counting()));
    assertEquals(Map.of("axpy", 5L, "convert", 4L, "count", 2L, "clamp", 2L), launches);
  }
}
