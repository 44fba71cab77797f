package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import programs.DotProducts;

/** A short sum that is reordered has the same result wherever it runs. */
class ShortSumsIT extends JvmTest {
  private static final String CONFIG =
      marking(DotProducts.class, "scale", "dot") + "    reassociate: true\n";

  @Test
  void threadsTheDeviceAndAnyMixtureOfThemAddInOneOrder() throws IOException {
    Run plain = program(DotProducts.class).run().succeeded();
    Run threads = program(DotProducts.class).offloading(Backend.THREADS, CONFIG).run().succeeded();
    assertNotEquals(plain.out(), threads.out());
    assertArrayEquals(numbers(plain), numbers(threads), 1e-9);

    Run device = program(DotProducts.class).offloading(Backend.OPENCL, CONFIG).run().succeeded();
    assertEquals(threads.out(), device.out());
    assertEquals(List.of("opencl"), device.log().of("launch").values("backend"));
    assertEquals(2, device.log().of("upload").count());

    Run mixed =
        program(DotProducts.class)
            .flags("-Dupdraft.simulated-clock=3", "-XX:ActiveProcessorCount=3")
            .environment("UPDRAFT_CACHE", "off")
            .agent(CONFIG, "backend=opencl")
            .run()
            .succeeded();
    assertEquals(threads.out(), mixed.out());
    assertEquals(
        Set.of("opencl", "threads"), Set.copyOf(mixed.log().of("launch").values("backend")));
  }

  private static double[] numbers(Run run) {
    return run.out().lines().mapToDouble(Double::parseDouble).toArray();
  }
}
