package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.Recurrences;

class RecurrencesIT extends JvmTest {
  @ParameterizedTest
  @EnumSource(Backend.class)
  void eachIsOffloadedAndGivesTheJvmsResult(Backend backend) throws IOException {
    String[] methods = {"range", "rangeOfRows", "bestOfPairs", "greatest", "rotate"};

    Run run =
        program(Recurrences.class)
            .offloading(backend, marking(Recurrences.class, methods))
            .runLikePlain();

    assertEquals("", run.err());
    String sites = run.log().of("launch").values("site").toString();
    for (String method : methods) {
      assertTrue(sites.contains("#" + method + ":"), method + " is not among " + sites);
    }
  }
}
