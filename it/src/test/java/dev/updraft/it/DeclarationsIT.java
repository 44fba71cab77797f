package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static programs.Declared.N;
import static programs.Declared.USED;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.JvmTest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.Declared;
import programs.KeptState;

class DeclarationsIT extends JvmTest {

  @Test
  void onlyTheDeclaredSectionOfAScatterTravels() throws IOException {
    Events log =
        run(
            """
            offload:
              - method: T#scatter
                copyout: ["out[0:used]"]
                loops: [{index: 0, independent: true}]
              - method: T#bump
                copy: ["both[0:used]"]
                loops: [{index: 0, independent: true}]
            """);

    assertEquals(2, log.of("launch").where("backend", "opencl").count());
    assertEquals(List.of(0L, 4L * USED), bytesUpAndDown(log, "out"));
    assertEquals(List.of(4L * USED, 4L * USED), bytesUpAndDown(log, "both"));
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 3"})
  void aLifetimeEndsWithItsLastExitUnlessAnEarlierOneFinalizes(boolean finalizes, int trips)
      throws IOException {
    Events log =
        run(
            """
            offload: ['T#step']
            data:
              - {arrays: ['T#state'], enter: 'T#open', exit: 'T#close', finalize: %b}
            """
                .formatted(finalizes));

    assertEquals(3, log.of("launch").count());
    assertEquals(List.of(4L * N * trips, 4L * N * trips), bytesUpAndDown(log, "state"));
  }

  @Test
  void ofACreatedObjectOnlyTheResultTravels() throws IOException {
    String config = marking(KeptState.class, "forward") + "    create: [state]\n";
    Events log = program(KeptState.class).offloading(Backend.OPENCL, config).runLikePlain().log();
    long results = 4L * KeptState.SIZE * KeptState.STEPS;
    assertEquals(3 * KeptState.STEPS, log.of("launch").where("backend", "opencl").count());
    assertEquals(List.of("the marked method returns it"), log.of("download").values("why"));
    assertEquals(results, log.of("download").sum("bytes"));
    // The caller may have changed the result, which each step but the first therefore uploads.
    assertEquals(results - 4L * KeptState.SIZE, log.of("upload").sum("bytes"));
  }

  private Events run(String config) throws IOException {
    return program(Declared.class)
        .offloading(Backend.OPENCL, config.replace("T#", Declared.class.getName() + "#"))
        .runLikePlain()
        .log();
  }

  private static List<Long> bytesUpAndDown(Events log, String array) {
    Events own = log.where("array", array);
    return List.of(own.of("upload").sum("bytes"), own.of("download").sum("bytes"));
  }
}
