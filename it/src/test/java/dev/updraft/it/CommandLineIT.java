package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineIT extends JvmTest {

  @ParameterizedTest
  @ValueSource(strings = {"devices", "explain", "scan", "attach", "status", "detach", "report"})
  void eachCommandHasHelp(String command) throws IOException {
    updraft(command, "--help").run().succeeded().printed("updraft-agent.jar " + command);
  }

  @Test
  void aMisspeltCommandGetsTheNearestOne() throws IOException {
    updraft("reprot").run().exited(2).said("Did you mean", "report");
  }

  @OnEachJdk
  void devicesListsEachBackEnd(Jdk jdk) throws IOException {
    Run run = updraft("devices").on(jdk).run().succeeded();

    assertTrue(
        run.out().matches("(?s)tornado\n  not available: .*opencl\n  0: .*threads\n.*"), run.out());
    assertEquals("", run.err());
  }

  @Test
  @Tag("quick")
  void devicesSaysWhatToInstall() throws IOException {
    updraft("devices")
        .environment("OCL_ICD_VENDORS", Files.createDirectory(folder.resolve("none")).toString())
        .run()
        .succeeded()
        .printed("opencl\n  not available", "pocl-opencl-icd");
  }
}
