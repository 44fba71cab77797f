package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import programs.RepeatedEntries;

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
}
