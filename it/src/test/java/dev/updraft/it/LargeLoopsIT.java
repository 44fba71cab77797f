package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.LargeLoops;

class LargeLoopsIT extends JvmTest {
  @ParameterizedTest
  @EnumSource(Backend.class)
  void eachRunsOnTheBackEndAndGivesTheJvmsResult(Backend backend) throws IOException {
    String[] loops =
        Stream.of(LargeLoops.class.getDeclaredMethods())
            .filter(method -> method.getModifiers() == Modifier.STATIC)
            .map(Method::getName)
            .toArray(String[]::new);
    Run run =
        program(LargeLoops.class)
            .offloading(backend, marking(LargeLoops.class, loops))
            .runLikePlain();
    assertEquals("", run.err());
    String sites =
        run.log().of("launch").where("backend", backend.word()).values("site").toString();
    for (String loop : loops) {
      assertTrue(sites.contains("#" + loop + ":"), loop + " is not among " + sites);
    }
  }
}
