package dev.updraft.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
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
import dev.updraft.it.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.jacoco.agent.rt.RT;
import org.jocl.CL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.objectweb.asm.Type;
import org.snakeyaml.engine.v2.api.Load;
import org.springframework.boot.loader.launch.JarLauncher;
import programs.Locked;
import programs.OwnLibraries;
import programs.Plugins;
import programs.Scale;
import programs.Server;

/** The kinds of application that the agent has to fit into. */
class HostsIT extends JvmTest {
  private static final String SCALE = marking(Scale.class, "scale");
  private static final String PLUGIN =
      """
      public class Plugin {
        public static final Object WORK = new Plugin();
        private final int[] values = new int[50_000];

        private static int f(int i) { return i %s; }

        void run() { for (int i = 0; i < values.length; i++) values[i] += f(i); }

        public String toString() { run(); return Integer.toString(java.util.Arrays.hashCode(values)); }

        public static void main(String[] arguments) { System.out.println(WORK); }
      }
      """;

  @ParameterizedTest
  @EnumSource
  void aNamedModuleThatOpensNothing(Backend backend) throws IOException {
    Path module = write("src/module-info.java", "module app {}");
    Path source = write("src/app/Plugin.java", "package app;" + PLUGIN.formatted("* 3"));
    tool("javac", "-d", folder.resolve("app"), module, source);

    assertLaunches(
        1,
        java("-p", "app", "-m", "app/app.Plugin").offloading(backend, "offload: [app.Plugin#run]"));
  }

  @Test
  void aRuntimeOfOnlyTheModulesThatAnAgentNeeds() throws IOException {
    String least = "--limit-modules=java.instrument";

    assertLaunches(1, program(Scale.class).flags(least).offloading(Backend.THREADS, SCALE));
    assertLaunches(
        1, program(Scale.class).flags(least + ",java.logging").offloading(Backend.OPENCL, SCALE));
  }

  @OnEachJdk
  void aSpringBootJar(Jdk jdk) throws IOException {
    Path lib = Files.createDirectories(folder.resolve("boot/BOOT-INF/lib"));
    Files.copy(Project.EXAMPLES, lib.resolve("examples.jar"));
    Path jar = Files.copy(Project.locationOf(JarLauncher.class), folder.resolve("boot.jar"));
    Path manifest = write("manifest", "Start-Class: examples.ImageFilter\n");
    tool(
        "jar",
        "-u0mfe",
        manifest,
        jar,
        JarLauncher.class.getName(),
        "-C",
        folder.resolve("boot"),
        ".");

    String config = "offload: [examples.ImageFilter#edges]";

    assertLaunches(5, java("-jar", jar, 100).on(jdk).offloading(Backend.THREADS, config));
  }

  @ParameterizedTest
  @EnumSource
  void twoVersionsOfAClassInIsolatedLoadersThatAreThenUnloaded(Backend backend) throws IOException {
    tool("javac", write("one/Plugin.java", PLUGIN.formatted("* 3")));
    tool("javac", write("two/Plugin.java", PLUGIN.formatted("^ 5")));

    Jvm jvm = program(Plugins.class, "one", "two").offloading(backend, "offload: [Plugin#run]");

    assertLaunches(4, jvm).printed("unloaded: true");
  }

  @ParameterizedTest
  @EnumSource
  void loopsInAStaticInitialiserAndUnderMonitors(Backend backend) throws IOException {
    assertLaunches(
        3, program(Locked.class).offloading(backend, marking(Locked.class, "<clinit>", "shift")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"first", "later"})
  void anApplicationWithItsOwnAsmSnakeYamlAndJocl(String when) throws IOException {
    String path = classPath(OwnLibraries.class, CL.class, Type.class, Load.class);

    Run run =
        assertLaunches(
            2,
            java("-cp", path, OwnLibraries.class.getName(), when)
                .offloading(Backend.OPENCL, SCALE));

    assertEquals(List.of("opencl"), run.log().of("launch").values("backend"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void jacocoBeforeOrAfterTheAgent(boolean before) throws IOException {
    write("c.yaml", SCALE);
    String jacoco = "-javaagent:" + Project.locationOf(RT.class) + "=includes=programs.*";
    String agent = "-javaagent:" + Project.AGENT + "=c.yaml,when=always,log=run.jsonl";

    Run alone =
        program(Scale.class).flags(jacoco + ",destfile=alone.exec,sessionid=s").run().succeeded();
    jacoco += ",destfile=both.exec,sessionid=s";
    Run both = program(Scale.class).flags(before ? jacoco : agent, before ? agent : jacoco).run();

    assertEquals(alone, both);
    assertEquals(coverage("alone.exec"), coverage("both.exec"));
    assertEquals(1, Events.read(folder.resolve("run.jsonl")).of("launch").count());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theAgentListensOnNoSocket() throws IOException {
    Running server =
        program(Server.class).offloading(Backend.OPENCL, marking(Server.class, "step")).start();
    server.ask("work");

    Path process = Path.of("/proc", server.pid());
    Set<String> open = new HashSet<>();
    try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
      for (Path descriptor : descriptors.toList()) {
        open.add(Files.readSymbolicLink(descriptor).toString());
      }
    }

    assertTrue(open.contains(Project.AGENT.toRealPath().toString()), open::toString);
    // The JDK itself keeps one unconnected socket, so what counts is whether any has an address.
    for (String table : List.of("tcp", "tcp6", "udp", "udp6", "unix")) {
      Path sockets = process.resolve("net").resolve(table);
      for (String row : Files.exists(sockets) ? Files.readAllLines(sockets) : List.<String>of()) {
        String[] cells = row.strip().split(" +");
        String inode = table.equals("unix") ? (cells.length > 7 ? cells[6] : "") : cells[9];
        assertFalse(open.contains("socket:[" + inode + "]"), row);
      }
    }
    assertEquals(1, server.finish().log().of("launch").count());
  }

  /** What follows the header and the session's times: each class's id and its probes. */
  private String coverage(String file) throws IOException {
    String data = Files.readString(folder.resolve(file), ISO_8859_1);
    return data.substring(data.indexOf("programs/Scale") - Short.BYTES - Long.BYTES);
  }

  private static Run assertLaunches(int launches, Jvm jvm) throws IOException {
    Run run = jvm.runLikePlain();
    assertEquals(launches, run.log().of("launch").count(), run + "" + run.log());
    assertFalse(run.err().contains("updraft:"), run::toString);
    return run;
  }

  private static void tool(String name, Object... arguments) {
    String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
    assertEquals(0, ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, words));
  }
}
