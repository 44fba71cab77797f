package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Run;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import programs.Chunks;
import programs.Workers;

/** The work of several threads becomes one launch where their parts make up one range. */
class ChunksIT extends JvmTest {
  @ParameterizedTest
  @EnumSource(Backend.class)
  void chunksThatFollowOneAnotherAreMerged(Backend backend) throws IOException {
    assertEquals(Chunks.SIZE, longestLaunch(backend, "adjacent"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"apart", "unlike", "relative"})
  void otherChunksAreLaunchedOneByOne(String kind) throws IOException {
    assertTrue(longestLaunch(Backend.THREADS, kind) <= Chunks.SIZE / Chunks.TASKS + 1);
  }

  @Test
  void onlyTheTaskWhoseChunkFailsGetsTheException() throws IOException {
    assertTrue(longestLaunch(Backend.OPENCL, "failing") < Chunks.SIZE);
  }

  /** The simulated clock makes workers change over while the others go on taking indices. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void workersThatShareACounterRunEachIndexOnce(int seed) throws IOException {
    Run run =
        program(Workers.class)
            .flags("-Dupdraft.simulated-clock=" + seed, "-XX:ActiveProcessorCount=16")
            .agent(marking(Workers.class, "work"), "backend=threads")
            .runLikePlain();
    assertTrue(
        run.log().of("launch").values("site").stream().anyMatch(site -> site.contains("#work")));
  }

  private int longestLaunch(Backend backend, String kind) throws IOException {
    Run run =
        program(Chunks.class, kind)
            .offloading(backend, marking(Chunks.class, "run"))
            .runLikePlain();
    assertEquals("", run.err());
    return run.log().of("launch").list().stream()
        .mapToInt(launch -> launch.get("iterations").asInt())
        .max()
        .orElseThrow();
  }
}
