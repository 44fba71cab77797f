package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import dev.updraft.it.harness.Running;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import programs.Restricted;
import programs.Scale;
import programs.Server;

@EnabledForJreRange(maxVersion = 23)
class SecurityManagerIT extends JvmTest {
  private static final String CONFIG = marking(Scale.class, "scale");

  @ParameterizedTest
  @ValueSource(strings = {"", "=default", "=programs.Restricted$Strict"})
  void oneFromTheStartCostsOneWarning(String manager) throws IOException {
    Run run =
        program(Scale.class)
            .flags("-Djava.security.manager" + manager)
            .agent(CONFIG)
            .runLikePlain()
            .said("a security manager is installed");

    assertEquals(1, run.err().lines().filter(line -> !line.startsWith("WARNING")).count());
  }

  @Test
  void anAttachIsRefusedAndTheProgramRunsOn() throws IOException {
    Running server = program(Server.class).flags("-Djava.security.manager").start();
    server.ask("work");

    updraft("attach", server.pid(), write("offload.yaml", CONFIG))
        .run()
        .exited(1)
        .said("security manager");

    server.ask("work");
    server.finish().succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "strict"})
  void theAgentExitsInOrderUnderOneThatCameLater(String manager) throws IOException {
    Run run =
        program(Restricted.class, manager)
            .flags("-Djava.security.manager=allow")
            .offloading(Backend.OPENCL, "info: true\n" + CONFIG + "  - method: a.B#absent\n")
            .runLikePlain()
            .said("updraft: 1 launch", "a.B#absent");

    assertFalse(run.err().contains("Exception"), run::toString);
    assertTrue(run.log().of("launch").count() > 0);
  }
}
