package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.FullHeap;

/** A region ends with a full heap, after the very first launch and after launches of every kind. */
class FullHeapIT extends JvmTest {
  @ParameterizedTest
  @CsvSource({"OPENCL, G1", "OPENCL, Serial", "OPENCL, Parallel", "TORNADO, G1"})
  void finishedStoresSurvive(Backend backend, String collector) throws IOException {
    Events log =
        program(FullHeap.class)
            .flags("-Xmx64m", "-XX:+Use" + collector + "GC")
            .offloading(backend, marking(FullHeap.class, "step"))
            .runLikePlain()
            .log();

    assertEquals(9, log.of("launch").where("backend", backend.word()).count());
    assertTrue(log.of("download").values("why").contains("the heap or the stack was nearly full"));
  }
}
