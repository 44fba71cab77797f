package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.LargeSums;
import programs.Oversize;

class StreamingIT extends JvmTest {
  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "TORNADO"})
  void loopsWhoseDataExceedsDeviceMemoryRunInChunks(Backend backend) throws IOException {
    String config = "device-memory: 1m\n" + marking(Oversize.class, "smooth", "multiply", "divide");
    Events log = program(Oversize.class).offloading(backend, config).runLikePlain().log();

    assertEquals(3, log.of("launch").count());
    assertEquals(List.of(backend.word()), log.of("launch").values("backend"));
    assertEquals(1, log.of("fallback").count());
    assertEquals(4_000_000, log.of("upload").where("array", "in").sum("bytes"), 1000);
    assertEquals(4_000_000, log.of("upload").where("array", "m").sum("bytes"));
    assertEquals(4_000, log.of("upload").where("array", "x").sum("bytes"));
    assertTrue(log.of("alloc").sum("bytes") - log.of("free").sum("bytes") <= 1 << 20);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "TORNADO"})
  void theSecondCallTriesToBringResultsHomeWhileInputsStillArrive(Backend backend)
      throws IOException {
    String config = marking(LargeSums.class, "add");
    Events log =
        program(LargeSums.class)
            .flags("-Dupdraft.overlap=true")
            .offloading(backend, config)
            .runLikePlain()
            .log();

    assertEquals(3, log.of("launch").where("backend", backend.word()).count());
    assertEquals(1 + 8 + 1, log.of("download").count());
    assertEquals(3 * 8 * 4_200_002L, log.of("download").sum("bytes"));
  }
}
