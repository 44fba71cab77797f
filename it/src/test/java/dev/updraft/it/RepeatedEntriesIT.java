package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import programs.MovingPosition;
import programs.RepeatedEntries;
import programs.RepeatedHolders;

/** An entry takes over an earlier launch's arguments only if nothing that it read has changed. */
class RepeatedEntriesIT extends JvmTest {
  @Test
  void aChangedLocalFieldElementRowArrayOrClassIsNoticed() throws IOException {
    Run run =
        program(RepeatedEntries.class)
            .offloading(Backend.OPENCL, marking(RepeatedEntries.class, "run"))
            .runLikePlain();

    assertEquals(RepeatedEntries.STEPS, run.log().of("launch").where("backend", "opencl").count());
  }

  @Test
  void newHoldersAndViewsCountAsTheOldOnlyIfTheyShowTheSame() throws IOException {
    Run run =
        program(RepeatedHolders.class)
            .offloading(Backend.OPENCL, marking(RepeatedHolders.class, "layer"))
            .runLikePlain();

    assertEquals(
        RepeatedHolders.STEPS * RepeatedHolders.LAYERS,
        run.log().of("launch").where("backend", "opencl").count());
  }

  @Test
  void proofsThatAreMadeAheadRefuseWhatTheEntrysOwnWould() throws IOException {
    Run run =
        program(MovingPosition.class)
            .flags("-XX:ActiveProcessorCount=8")
            .offloading(Backend.OPENCL, marking(MovingPosition.class, "append"))
            .runLikePlain();

    assertEquals(List.of("dependence", "exception"), run.log().of("fallback").values("reason"));
    assertEquals(MovingPosition.STEPS - 3, run.log().of("launch").count());
  }
}
