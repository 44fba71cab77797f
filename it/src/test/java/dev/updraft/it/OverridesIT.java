package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.Overriding;

/** Marking a method also marks those that override or implement it, but gives them no keys. */
class OverridesIT extends JvmTest {
  private static final String CONFIG =
      """
      offload:
        - method: programs.Overriding.Filter#apply(Object)
        - method: programs.Overriding.Statistic#of
          reassociate: true
      """;

  @ParameterizedTest
  @EnumSource(names = {"THREADS", "OPENCL"})
  void anImplementationIsOffloadedAndAnOverrideKeepsItsOrder(Backend backend) throws IOException {
    Run run = program(Overriding.class).offloading(backend, CONFIG).runLikePlain();
    assertEquals("", run.err());
    assertEquals(List.of("programs.Overriding$Square#apply"), launched(run));
    assertEquals(List.of("float-order"), run.log().of("refuse").values("reason"));
  }

  @Test
  void anOverrideThatAMarkedMethodCallsHasThatMethodsKeys() throws IOException {
    String config = CONFIG + "  - method: programs.Overriding#total\n    reassociate: true\n";
    Run run = program(Overriding.class, "total").offloading(Backend.THREADS, config).run();
    assertEquals(
        List.of("programs.Overriding$Square#apply", "programs.Overriding$Sum#of"),
        launched(run.succeeded()));
  }

  @Test
  void explainNamesTheSameMethods() throws IOException {
    write("c.yaml", CONFIG);
    Run run = updraft("explain", "-cp", classPath(Overriding.class), "c.yaml").run();
    run.succeeded()
        .printed(
            "programs.Overriding$Square#apply",
            ": offloaded",
            "programs.Overriding$Sum#of",
            "another order");
    assertFalse(run.out().contains("Unrelated") || run.err().contains("warning"), run::toString);
  }

  private static List<String> launched(Run run) throws IOException {
    return run.log().of("launch").values("site").stream()
        .map(site -> site.replaceAll(":.*", ""))
        .sorted()
        .toList();
  }
}
