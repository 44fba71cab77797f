package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import programs.PerThread;

class ThreadLocalsIT extends JvmTest {
  /** The array goes up at first, after both initial values, after the removal and the override. */
  @ParameterizedTest
  @MethodSource("dev.updraft.it.harness.Jdk#all")
  void dataStaysAcrossAGetUnlessThatRunsTheProgramsCode(Jdk jdk) throws IOException {
    Events log =
        program(PerThread.class)
            .on(jdk)
            .offloading(Backend.OPENCL, marking(PerThread.class, "step"))
            .runLikePlain()
            .log();

    assertEquals(21, log.of("launch").count());
    assertEquals(5, log.of("upload").count());
  }
}
