package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import programs.Callees;

/** With default settings, a callee is rewritten only where that does not slow the program down. */
class CalleesIT extends JvmTest {
  private static final String CONFIG = marking(Callees.class, "total", "fillAndTotal");
  private static final String SHOWS_REWRITING = "-Xlog:redefine+class+load";

  @OnEachJdk
  void aShortCalleeGetsItsOriginalCodeBack(Jdk jdk) throws IOException {
    Run run =
        program(Callees.class, "short")
            .on(jdk)
            .flags(SHOWS_REWRITING)
            .agent(CONFIG, "backend=threads")
            .run();
    assertEquals(2, rewritingsBefore("the short calls are over", run.succeeded()), run::toString);
  }

  @Test
  void aRestoredCalleeStillSeesWhatKernelsHaveStored() throws IOException {
    Run run =
        program(Callees.class, "short")
            .flags("-Dupdraft.simulated-clock=1")
            .agent(CONFIG, "backend=opencl")
            .runLikePlain();
    assertTrue(run.log().of("launch").values("backend").contains("opencl"), run::toString);
  }

  @OnEachJdk
  void aClassIsNotRewrittenWhileAnotherThreadIsInOneOfItsLoops(Jdk jdk) throws IOException {
    Run run =
        program(Callees.class, "beside")
            .on(jdk)
            .flags(SHOWS_REWRITING)
            .agent(CONFIG, "backend=threads")
            .run();
    assertEquals(0, rewritingsBefore("the other thread has left", run.succeeded()), run::toString);
    assertEquals(1, rewritingsBefore("no such line", run), run::toString);
  }

  @OnEachJdk
  void onlyTheOptimisingCompilerInlinesTheChecksOfGates(Jdk jdk) throws IOException {
    List<String> inlining =
        program(Callees.class, "short")
            .on(jdk)
            .flags(
                "-Xbatch",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:CompileCommand=PrintInlining,programs.*::*")
            .agent(CONFIG, "backend=threads")
            .run()
            .succeeded()
            .out()
            .lines()
            .filter(line -> line.contains("UpdraftBridge::enterLoop"))
            .toList();
    assertTrue(
        inlining.stream().anyMatch(line -> line.contains("jsrs not handled")), "" + inlining);
    assertTrue(inlining.stream().anyMatch(line -> line.contains("force inline")), "" + inlining);
  }

  private static long rewritingsBefore(String text, Run run) {
    return run.out()
        .lines()
        .takeWhile(line -> !line.contains(text))
        .filter(line -> line.contains("redefined name=programs.Callees$Library"))
        .count();
  }
}
