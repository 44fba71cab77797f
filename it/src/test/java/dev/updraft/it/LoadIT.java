package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.Jvm;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import programs.Churn;
import programs.Crowd;

/** {@code -Dupdraft.load=100} makes each test so many times as long. */
class LoadIT extends JvmTest {
  private static final int LOAD = Integer.getInteger("updraft.load", 1);
  private static final String CROWD =
      "device-memory: 256k\n"
          + marking(Crowd.class, "mix", "raise", "gather")
          + "  - method: '"
          + Crowd.Tally.class.getName()
          + "#add'\n    private-state: true\n";

  @ParameterizedTest
  @CsvSource({"OPENCL,G1", "OPENCL,Z", "OPENCL,Parallel", "THREADS,G1", "TORNADO,G1"})
  void sixtyFourInterruptedThreadsShareLittleDeviceMemory(Backend backend, String collector)
      throws IOException {
    Jvm jvm = program(Crowd.class, "platform", 64, 2 * LOAD).flags("-XX:+Use" + collector + "GC");
    assertLikePlain(jvm, backend, 64 * 2 * LOAD);
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENCL", "THREADS"})
  void virtualThreadsShareLittleDeviceMemory(Backend backend) throws IOException {
    assumeTrue(Jdk.NEWEST.release() >= 21, "no JDK with virtual threads is installed");
    int threads = Math.min(10_000, 300 * LOAD);
    assertLikePlain(program(Crowd.class, "virtual", threads, 1).on(Jdk.NEWEST), backend, threads);
  }

  /** The memory of a CPU device is the process's. There is no log, which would take gigabytes. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void callsOnFreshArraysLeaveMemoryFlat() throws IOException {
    String config =
        "backend: opencl\nwhen: always\ninfo: true\ndevice-memory: 4m\n"
            + marking(Churn.class, "add")
            + "    resident: [weights]\n";
    Run run =
        program(Churn.class, 10_000 * LOAD)
            .flags("-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1")
            .flags("-javaagent:" + Project.AGENT + "=" + write("offload.yaml", config))
            .run()
            .succeeded();
    String[] growth = run.out().strip().split(" ", -1);
    assertTrue(Long.parseLong(growth[0]) < 256, () -> "heap grew by " + growth[0] + " KB");
    assertTrue(Long.parseLong(growth[1]) < 8192, () -> "process grew by " + growth[1] + " KB");
    run.said(String.format(Locale.ROOT, "%,d launches", 10_000 * LOAD), "on opencl");
  }

  private static void assertLikePlain(Jvm jvm, Backend backend, int rounds) throws IOException {
    Run run = jvm.offloading(backend, CROWD).runLikePlain();
    assertEquals("", run.err());
    List<JsonNode> launches = run.log().of("launch").where("backend", backend.word()).list();
    assertTrue(launches.stream().mapToInt(LoadIT::entries).sum() >= 13 * rounds);
  }

  /** One launch may have the parts of several threads in the array that they share. */
  private static int entries(JsonNode launch) {
    int iterations = launch.get("iterations").asInt();
    return iterations % Crowd.PART == 0 ? iterations / Crowd.PART : 1;
  }
}
