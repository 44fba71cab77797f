package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import dev.updraft.it.harness.Running;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import programs.Polling;

/** Loops that poll are offloaded in slices, and stop between two of them. */
class PollingIT extends JvmTest {
  private static final String CONFIG =
      marking(Polling.class, "flag", "atomic", "interrupt", "inner", "stream", "setAll");

  @ParameterizedTest
  @ValueSource(strings = {"flag", "atomic", "interrupt", "inner", "stream", "setAll"})
  void aSearchOnThreadsStops(String search) throws IOException, InterruptedException {
    assertStops(program(Polling.class, search).offloading(Backend.THREADS, CONFIG));
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "TORNADO"})
  void soDoesOneOnADevice(Backend backend) throws IOException, InterruptedException {
    Run run = assertStops(program(Polling.class, "flag").offloading(backend, CONFIG));
    assertEquals(List.of(backend.word()), run.log().of("launch").values("backend"));
  }

  @Test
  void byDefaultTheOriginalLoopStartsAndHandsOver() throws IOException, InterruptedException {
    Jvm jvm =
        program(Polling.class, "atomic")
            .flags("-XX:ActiveProcessorCount=4")
            .environment("UPDRAFT_CACHE", "off");
    assertStops(jvm.agent(CONFIG, "backend=threads"));
  }

  private static Run assertStops(Jvm jvm) throws IOException, InterruptedException {
    Running running = jvm.start();
    running.awaitLaunches(3);
    Run run = running.finish().succeeded().printed("early true, whole true");
    assertFalse(run.out().contains("agent: true") || run.err().contains("updraft"), run::toString);
    return run;
  }
}
