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

/** Two cores without a GPU cannot repay the weaving of some callees. */
class LargeCalleesIT extends JvmTest {
  private static final String SOURCE =
      """
      public class Large {
        static void step(double[] x) { sweep(x); }
        static void sweep(double[] x) { for (int i = 0; i < x.length; i++) { %s } }
        public static void main(String[] arguments) { step(new double[100]); }
      }
      """;

  private static final String WITH_LAMBDA =
      """
      public class Large {
        static void step(double[] x) { Loops.each(x.length, i -> x[i] += i); }
        public static void main(String[] arguments) { Loops.each(0, null); step(new double[100]); }
      }
      class Loops {
        static void each(int n, java.util.function.IntConsumer body) {
          for (int i = 0; i < n; i++) body.accept(i);
        }
      }
      """;

  @ParameterizedTest
  @CsvSource({"2, auto, step, 1", "4, auto, step, 0", "2, threads, step, 0", "2, auto, sweep, 0"})
  void aVeryLargeOneIsLeftAloneUnlessTheConfigAsksForIt(
      int cores, String backend, String marked, int refusals) throws IOException {
    List<String> sites =
        refusals(SOURCE.formatted("x[i] += i;".repeat(200)), cores, backend, marked);
    assertEquals(List.of("Large#sweep").subList(0, refusals), sites);
  }

  @ParameterizedTest
  @CsvSource({"2, auto, 1", "4, auto, 0", "2, threads, 0"})
  void soIsALoopOfAnotherClassThatIsGivenALambda(int cores, String backend, int refusals)
      throws IOException {
    assertEquals(
        List.of("Large#step:2").subList(0, refusals),
        refusals(WITH_LAMBDA, cores, backend, "step"));
  }

  private List<String> refusals(String text, int cores, String backend, String marked)
      throws IOException {
    assumeFalse(
        Stream.of("nvidiactl", "dri", "kfd", "dxg")
                .anyMatch(node -> Files.exists(Path.of("/dev", node)))
            || !System.getProperty("os.name").equals("Linux"),
        "this machine may have a GPU");
    Path source = write("Large.java", text);
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()));

    return java("-cp", folder, "Large")
        .flags("-XX:ActiveProcessorCount=" + cores)
        .agent("offload:\n  - method: Large#" + marked + "\n", "backend=" + backend)
        .run()
        .succeeded()
        .log()
        .of("refuse")
        .where("reason", "not-profitable")
        .values("site");
  }
}
