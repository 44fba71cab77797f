package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Running;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import programs.Server;

class AttachRefusalIT extends JvmTest {
  private static final String CONFIG = marking(Server.class, "step");

  private final Server plain = new Server();

  @OnEachJdk
  void aWrongConfigFailsTheCommandAndLoadsNothing(Jdk jdk) throws IOException {
    Running server = server(jdk);
    write("wrong.yaml", "when: allways\n");

    updraft("attach", server.pid(), "wrong.yaml").on(jdk).run().exited(2).said("wrong.yaml:1:");

    assertUndisturbed(server);
  }

  @OnEachJdk
  void aJvmThatForbidsAgentsGivesItsReason(Jdk jdk) throws IOException {
    Running server = server(jdk, "-XX:-EnableDynamicAgentLoading");

    updraft("attach", server.pid(), write("c.yaml", CONFIG))
        .on(jdk)
        .run()
        .exited(1)
        .said("-XX:+EnableDynamicAgentLoading");

    assertUndisturbed(server);
  }

  @Test
  void aJvmThatForbidsAttachingGetsNoSignal() throws IOException {
    Running server = server(Jdk.CURRENT, "-XX:+DisableAttachMechanism", "-Xrs", "-XX:-UsePerfData");

    updraft("attach", server.pid(), write("c.yaml", CONFIG))
        .run()
        .exited(1)
        .said("does not listen");

    assertUndisturbed(server);
  }

  @Test
  void aProcessThatIsNotAJvmGetsNoSignal() throws IOException {
    Running cat = start(List.of("cat"), Map.of());

    updraft("status", cat.pid()).run().exited(1).said("it is not a JVM");

    assertEquals("still here", cat.ask("still here"));
    cat.finish().succeeded();
    updraft("status", cat.pid()).run().exited(1).said("there is no such process");
  }

  @Test
  void thereIsNothingToDetachBeforeAnAttach() throws IOException {
    Running server = server(Jdk.CURRENT, "-XX:+EnableDynamicAgentLoading");

    updraft("status", server.pid()).run().succeeded().printed("the agent is not attached");
    updraft("detach", server.pid()).run().exited(1).said("the agent is not attached");

    assertUndisturbed(server);
  }

  private Running server(Jdk jdk, String... flags) throws IOException {
    Running server = program(Server.class).on(jdk).flags(flags).start();
    assertEquals(plain.answer(), server.ask("work"));
    return server;
  }

  private void assertUndisturbed(Running server) throws IOException {
    assertEquals(plain.answer(), server.ask("work"));
    assertEquals("", server.finish().succeeded().err());
  }
}
