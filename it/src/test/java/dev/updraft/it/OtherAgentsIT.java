package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.Mockito;
import org.objectweb.asm.ClassReader;
import org.objenesis.Objenesis;
import programs.agents.Mocked;
import programs.agents.Tampered;
import programs.agents.Tampering;

/** The program runs as it does with the other agent alone. */
class OtherAgentsIT extends JvmTest {
  private static final String UPDRAFT =
      "-javaagent:" + Project.AGENT + "=c.yaml,backend=opencl,when=always,log=run.jsonl";
  private static final String LOOPS = "programs.agents.Tampered$Loops";

  private Path other;

  @BeforeEach
  void writeTheOtherAgent() throws IOException {
    write("c.yaml", "offload:\n  - method: '" + LOOPS + "#solve'\n");
    Manifest manifest = new Manifest();
    Attributes main = manifest.getMainAttributes();
    main.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    main.putValue("Premain-Class", Tampering.class.getName());
    main.putValue("Agent-Class", Tampering.class.getName());
    main.putValue("Can-Retransform-Classes", "true");
    main.putValue("Can-Redefine-Classes", "true");
    other = folder.resolve("other.jar");
    new JarOutputStream(Files.newOutputStream(other), manifest).close();
  }

  @ParameterizedTest
  @CsvSource({"true, none", "false, none", "true, capable", "false, capable", "false, incapable"})
  void anAgentOnTheCommandLine(boolean first, String transformer) throws IOException {
    String flag = "-javaagent:" + other + "=" + transformer;
    Run alone = tampered().flags(flag).run();
    assertRunsLike(alone, tampered().flags(first ? flag : UPDRAFT, first ? UPDRAFT : flag).run());
  }

  @OnEachJdk
  void anAgentThatAttachesLater(Jdk jdk) throws IOException {
    String self = "-Djdk.attach.allowAttachSelf=true";
    Run alone = tampered(other.toString()).on(jdk).flags(self).run();
    assertRunsLike(alone, tampered(other.toString()).on(jdk).flags(self, UPDRAFT).run());
    List<String> sites = log().of("launch").values("site");
    for (String loop : List.of("#sweep", "#apply", "#widen", "#scale")) {
      assertTrue(sites.stream().anyMatch(site -> site.contains(loop)), loop + " in " + sites);
    }
  }

  @OnEachJdk
  void mockitosInlineMocks(Jdk jdk) throws IOException {
    String path =
        classPath(
            Mocked.class, Mockito.class, ByteBuddy.class, ByteBuddyAgent.class, Objenesis.class);
    Run run =
        java("-cp", path, Mocked.class.getName())
            .on(jdk)
            .offloading(Backend.THREADS, marking(Mocked.class, "run"))
            .run()
            .succeeded();
    assertEquals(List.of("22", "7", "1014", "22"), run.out().lines().toList());
    assertTrue(run.log().of("launch").count() > 0);
  }

  private Jvm tampered(String... arguments) {
    String path = classPath(Tampered.class, ClassReader.class);
    String main = Tampered.class.getName();
    return arguments.length == 0 ? java("-cp", path, main) : java("-cp", path, main, arguments[0]);
  }

  private void assertRunsLike(Run alone, Run both) throws IOException {
    assertEquals(alone.succeeded().out(), both.succeeded().out());
    assertFalse(both.err().contains("warning: "), both::toString);
    // The other agent leaves this loop fit to offload, so it runs as a kernel at every stage.
    List<String> sweeps =
        log().of("launch").list().stream()
            .map(event -> event.path("site").asText())
            .filter(site -> site.contains("#sweep"))
            .toList();
    assertTrue(sweeps.size() >= 2 * alone.out().lines().count(), sweeps.size() + " launches");
  }

  private Events log() throws IOException {
    return Events.read(folder.resolve("run.jsonl"));
  }
}
