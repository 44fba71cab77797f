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
import programs.LoopCorners;

class LoopCornersIT extends JvmTest {
  @ParameterizedTest
  @EnumSource(Backend.class)
  void eachIsOffloadedAndGivesTheJvmsResult(Backend backend) throws IOException {
    String[] corners =
        Stream.of(LoopCorners.class.getDeclaredMethods())
            .filter(method -> method.getModifiers() == Modifier.STATIC)
            .map(Method::getName)
            .toArray(String[]::new);
    Run run =
        program(LoopCorners.class)
            .offloading(backend, marking(LoopCorners.class, corners))
            .runLikePlain();
    assertEquals("", run.err());
    String sites = run.log().of("launch").values("site").toString();
    for (String corner : corners) {
      assertTrue(sites.contains("#" + corner + ":"), corner + " is not among " + sites);
    }
  }
}
