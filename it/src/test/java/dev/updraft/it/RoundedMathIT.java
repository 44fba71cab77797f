package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.RoundedMath;

class RoundedMathIT extends JvmTest {
  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "TORNADO"})
  void aDeviceComputesWhatIsRoundedToAFloatUnlessTheJvmDisagrees(Backend backend)
      throws IOException {
    String config = marking(RoundedMath.class, "activations", "cancels", "magnifies", "doubles");
    List<String> places =
        program(RoundedMath.class)
            .offloading(backend, config)
            .runLikePlain()
            .log()
            .of("launch")
            .each("backend");
    // The second has a few doubtful values, the third too many, and the fourth wrong ones.
    assertEquals(List.of(backend.word(), backend.word(), "threads", "threads", "threads"), places);
  }
}
