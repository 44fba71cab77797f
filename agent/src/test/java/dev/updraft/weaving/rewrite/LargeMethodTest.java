package dev.updraft.weaving.rewrite;

import static dev.updraft.weaving.rewrite.WovenProgram.marking;
import static dev.updraft.weaving.rewrite.WovenProgram.padded;
import static fixtures.Kernels.N;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.ConfigException;
import fixtures.Large;
import fixtures.Readers;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Methods that are padded so that their guards or gates no longer all fit. */
class LargeMethodTest {
  private static final String SWEEP = marking("Kernels#sweep");

  private final WovenProgram program = new WovenProgram();

  @AfterEach
  void detach() {
    program.close();
  }

  /** From room for every guard to room for one gate, in steps that meet each level. */
  static IntStream sizes() {
    return IntStream.iterate(6900, size -> size <= 7800, size -> size + 100);
  }

  @ParameterizedTest
  @MethodSource("sizes")
  void theHostSeesNoStaleElementAtAnySize(int size) throws ConfigException {
    for (String name : new String[] {"denseStretches", "virtualCallInAHostLoop", "manyLoops"}) {
      try (WovenProgram large = new WovenProgram()) {
        large.compiler = bytes -> padded(bytes, name, size);
        large.attach(SWEEP).runsLikePlain(Large.class, name);
        assertFalse(large.launches.isEmpty());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 7400, 40_000})
  void dataStaysOnTheDeviceAcrossHostLoopsThatReadInheritedFields(int size) throws ConfigException {
    program.compiler = bytes -> padded(bytes, "steps", size);
    program.attach(SWEEP).runsLikePlain(Large.class, "inheritedFields");
    assertEquals(8, program.launches.size());
    program.assertMoved(N, 2 * N + 4);
  }

  @Test
  void innerLoopsLoseTheirGatesBeforeTheMethodLosesItsGuards() throws ConfigException {
    program.compiler = bytes -> padded(bytes, "manyLoops", 7600);
    program.attach(marking("Kernels#sweep", "Large#manyLoops"));
    program.runsLikePlain(Large.class, "manyLoops");
    assertTrue(
        program.reasonsForDownloads().stream().allMatch(why -> why.startsWith("the host")),
        program.reasonsForDownloads()::toString);
  }

  @ParameterizedTest(name = "{0} with {1} marked")
  @MethodSource("dev.updraft.weaving.rewrite.WovenRegionTest#readers")
  void coarseGuardsHideNoStaleElement(String reader, String marked) throws ConfigException {
    // No finer level is tried beyond the range of a 16-bit jump.
    program.compiler = bytes -> padded(bytes, reader, 33_000);
    program.attach(marking(marked)).runsLikePlain(Readers.class, reader);
    assertFalse(program.launches.isEmpty());
  }
}
