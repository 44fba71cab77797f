package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.StrictFunctions;

class StrictMathIT extends JvmTest {
  @ParameterizedTest
  @CsvSource({"OPENCL, exact", "OPENCL, fast", "TORNADO, spec"})
  void aDeviceRunsTheBytecodeOfEachFunctionAndThreadsTakeLargeAngles(Backend backend, String math)
      throws IOException {
    assumeTrue(Jdk.NEWEST.release() >= 21, "no JDK beside this one has all functions in bytecode");
    assertEquals(
        List.of(backend.word(), backend.word(), "threads", backend.word()),
        places(Jdk.NEWEST, backend, math));
  }

  @Test
  void threadsRunTheFunctionsThatAreNative() throws IOException {
    assumeTrue(Jdk.CURRENT.release() == 17, "only JDK 17 is known to have native functions");
    assertEquals(
        List.of("threads", "opencl", "threads", "opencl"),
        places(Jdk.CURRENT, Backend.OPENCL, "exact"));
  }

  private List<String> places(Jdk jdk, Backend backend, String math) throws IOException {
    String config =
        marking(StrictFunctions.class, "all", "powers", "anyAngle", "chosenElement")
            .replace("'\n", "'\n    math: " + math + "\n");
    return program(StrictFunctions.class, 50_000)
        .on(jdk)
        .offloading(backend, config)
        .runLikePlain()
        .log()
        .of("launch")
        .each("backend");
  }
}
