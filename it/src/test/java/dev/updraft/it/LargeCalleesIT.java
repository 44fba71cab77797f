package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.updraft.it.harness.JvmTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two cores without a GPU cannot repay the weaving of a very large callee. */
class LargeCalleesIT extends JvmTest {
  private static final String SOURCE =
      """
      public class Large {
        static void step(double[] x) { sweep(x); }
        static void sweep(double[] x) { for (int i = 0; i < x.length; i++) { %s } }
        public static void main(String[] arguments) { step(new double[100]); }
      }
      """;

  @ParameterizedTest
  @CsvSource({"2, auto, step, 1", "4, auto, step, 0", "2, threads, step, 0", "2, auto, sweep, 0"})
  void itIsLeftAloneUnlessTheConfigAsksForIt(int cores, String backend, String marked, int refusals)
      throws IOException {
    assumeFalse(
        Stream.of("nvidiactl", "dri", "kfd", "dxg")
                .anyMatch(node -> Files.exists(Path.of("/dev", node)))
            || !System.getProperty("os.name").equals("Linux"),
        "this machine may have a GPU");
    Path source = write("Large.java", SOURCE.formatted("x[i] += i;".repeat(200)));
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()));

    List<String> sites =
        java("-cp", folder, "Large")
            .flags("-XX:ActiveProcessorCount=" + cores)
            .agent("offload:\n  - method: Large#" + marked + "\n", "backend=" + backend)
            .run()
            .succeeded()
            .log()
            .of("refuse")
            .where("reason", "not-profitable")
            .values("site");

    assertEquals(List.of("Large#sweep").subList(0, refusals), sites);
  }
}
