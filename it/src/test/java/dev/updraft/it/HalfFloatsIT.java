package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.ModernSource;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HalfFloatsIT extends JvmTest {
  private static final String SOURCE =
      """
      public class Halves {
        enum Format {
          PAIRS(2);
          final int stride;
          Format(int stride) { this.stride = stride; }
        }
        static void widen(float[] out) {
          for (int i = 0; i < 1 << 16; i++) {
            out[i * Format.PAIRS.stride] = Float.float16ToFloat((short) i);
          }
        }
        public static void main(String[] arguments) {
          float[] out = new float[Format.PAIRS.stride << 16];
          widen(out);
          System.out.println(java.util.Arrays.hashCode(out));
        }
      }
      """;

  @ParameterizedTest
  @EnumSource(Backend.class)
  void everyHalfBecomesTheJvmsFloat(Backend backend) throws IOException, InterruptedException {
    ModernSource.compile(write("Halves.java", SOURCE), folder);

    Run run =
        java("-cp", folder, "Halves")
            .on(Jdk.NEWEST)
            .offloading(backend, "offload:\n  - method: Halves#widen\n")
            .runLikePlain();

    assertEquals(List.of(backend.word()), run.log().of("launch").values("backend"));
  }
}
