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

/** The chunks of a pool's tasks become one launch where they are parts of one range. */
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
