package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Reflection shows the same before and after weaving, attach and detach. */
class ReflectionIT extends JvmTest {
  private static final String SOLVE = "offload:\n  - method: 'Reflecting#solve'\n";
  private static final String RUNS = "  - method: 'Reflecting$*#run'\n";

  @TempDir private static Path classes;

  @BeforeAll
  static void compile() throws IOException {
    Path source = classes.resolve("Reflecting.java");
    try (var in = ReflectionIT.class.getResourceAsStream("/programs/Reflecting.java")) {
      Files.copy(in, source);
    }
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    assertEquals(0, javac.run(System.out, System.err, "-parameters", source.toString()));
  }

  @OnEachJdk
  void weavingAtLoadAndOnDemand(Jdk jdk) throws IOException {
    Running plain = reflecting(jdk).start();
    Running woven = reflecting(jdk).offloading(Backend.THREADS, SOLVE + RUNS).start();
    String before = woven.ask("show");

    assertEquals(plain.ask("work"), woven.ask("work"));

    assertEquals(before, woven.ask("show"));
    // HotSpot orders methods by the addresses of their names, which differ from run to run.
    assertEquals(sorted(plain.ask("show")), sorted(before));
    assertTrue(woven.finish().succeeded().log().of("launch").count() >= 5);
  }

  @OnEachJdk
  void attachAndDetach(Jdk jdk) throws IOException {
    Running server = reflecting(jdk).start();
    String before = server.ask("show");
    String result = server.ask("work");
    assertTrue(before.contains("final int weight, true"), before);

    for (String config : List.of(SOLVE, SOLVE + RUNS)) {
      write("c.yaml", config);
      updraft("attach", server.pid(), "c.yaml,backend=threads,when=always,log=" + config.length())
          .on(jdk)
          .run()
          .succeeded();
      assertEquals(result, server.ask("work"));
      assertEquals(before, server.ask("show"));
      assertTrue(Events.read(folder.resolve("" + config.length())).of("launch").count() >= 5);
    }
    updraft("detach", server.pid()).on(jdk).run().succeeded();

    assertEquals(result, server.ask("work"));
    assertEquals(before, server.ask("show"));
    server.finish().succeeded();
  }

  private Jvm reflecting(Jdk jdk) {
    return java("-cp", classes, "Reflecting").on(jdk);
  }

  private static List<String> sorted(String shown) {
    return Stream.of(shown.split("[\\[\\],] ?")).sorted().toList();
  }
}
