package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import programs.Lifetimes;
import programs.OneBrokenCall;
import programs.Promises;

class VerifyIT extends JvmTest {
  private static final String METHOD = "  - method: " + Promises.class.getName() + "#";

  @ParameterizedTest
  @EnumSource(Backend.class)
  @Tag("quick")
  void loopsThatAgreeWithTheJvmAreNotReported(Backend backend) throws IOException {
    Run run = verified(backend, marking(Promises.class, "weigh", "pick", "scale", "tally"));
    assertEquals("", run.err());
    assertEquals(6, run.log().of("launch").where("backend", backend.word()).count());
  }

  @ParameterizedTest
  @CsvSource({"2, true", "3, false", "4, true", "5, false"})
  void withSamplesEveryEntryIsOffloadedAndEverFewerAreChecked(int call, boolean isChecked)
      throws IOException {
    String config = "offload:\n" + METHOD + "follow\n    loops: [{index: 0, independent: true}]\n";
    Run run =
        program(OneBrokenCall.class)
            .flags("-Dupdraft.verify-samples=true", "-Dbroken=" + call)
            .offloading(Backend.THREADS, "verify: true\n" + config)
            .run()
            .succeeded();
    assertEquals(5, run.log().of("launch").count());
    assertEquals(isChecked, run.err().contains("so independent does not hold"));
  }

  @ParameterizedTest
  @EnumSource(Backend.class)
  void eachBrokenPromiseIsReportedWithItsElementAndSite(Backend backend) throws IOException {
    Run run =
        verified(
            backend,
            "offload:\n"
                + METHOD
                + "weigh\n    resident: [weights]\n"
                + METHOD
                + "pick\n    copyin: ['table[0:100]']\n"
                + METHOD
                + "follow\n    loops: [{index: 0, independent: true}]\n");
    run.said("Promises#follow:26: a[", "so independent does not hold");
    if (backend != Backend.THREADS) {
      run.said("Promises#weigh:12: the host has changed weights[1234]");
      run.said("Promises#pick:20: it reads table[777], which is outside the declared copyin");
    }
  }

  @Test
  void anArrayThatTheHostFillsBehindADeclarationIsReported() throws IOException {
    String type = Lifetimes.class.getName();
    String config =
        """
        verify: true
        offload:
          - {method: 'T#add', create: [scratch]}
          - {method: 'T#step'}
          - {method: 'T#advance', private-state: true}
        data:
          - {arrays: ['T#state'], enter: 'T#<init>'}
        """;

    Run run =
        program(Lifetimes.class)
            .offloading(Backend.OPENCL, config.replace("T#", type + "#"))
            .runLikePlain();

    run.said("scratch[11]", "state[22]", "hidden[33]");
  }

  private Run verified(Backend backend, String config) throws IOException {
    return program(Promises.class).offloading(backend, "verify: true\n" + config).runLikePlain();
  }
}
