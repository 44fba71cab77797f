package dev.updraft.residency.scope;

import static dev.updraft.residency.scope.Rig.HOST;
import static dev.updraft.residency.scope.Rig.SITE;
import static dev.updraft.residency.scope.Rig.ints;
import static dev.updraft.residency.scope.Rig.swept;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.residency.ArrayUse;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverlappedDownloadTest {
  private static final int CHUNK = 100_000;

  private final Rig rig = new Rig();
  private final int[] a = ints(4 * CHUNK);

  @BeforeEach
  void startTheDevice() {
    rig.run(Sweep.of(ints(1), new int[1]));
    rig.scope.close();
    rig.memory.clear();
  }

  @AfterEach
  void nothingIsLeft() {
    rig.close();
  }

  private void sweepInChunks(int times) {
    Runnable chunks =
        () -> {
          for (int i = 0; i < 4 * times; i++) {
            rig.run(Sweep.of(a, a, i % 4 * CHUNK, (i % 4 + 1) * CHUNK));
          }
        };
    assertTrue(rig.residency.overlap(rig.scope, SITE, Sweep.of(a, a).uses(), chunks));
  }

  @Test
  void resultsAreOnTheHostWhenTheLastChunkEndsAndStayOnTheDeviceToo() {
    sweepInChunks(1);
    assertArrayEquals(swept(ints(a.length), 1), a);
    assertEquals(1, rig.memory.events("alloc").size());
    rig.run(Sweep.of(a, a));
    rig.assertMoved(a.length, a.length);
  }

  @Test
  void aChunkThatWritesWhatIsOnItsWayWaitsForIt() {
    sweepInChunks(3);
    assertArrayEquals(swept(ints(a.length), 3), a);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 5, 8, 11, 13, 17, 21})
  void anyOneFailedCallStillGivesTheRightResult(int failing) {
    AtomicInteger calls = new AtomicInteger();
    rig.device.failWhen(call -> !call.equals("allocate") && calls.incrementAndGet() == failing);
    sweepInChunks(1);
    rig.scope.close();
    assertArrayEquals(swept(ints(a.length), 1), a);
    assertEquals(1, rig.memory.warnings().size());
  }

  @Test
  void itPaysOnlyForLargeResultsThatTheHostWantedLastTime() {
    int[] large = new int[8 << 20];
    List<ArrayUse> uses = Sweep.of(large, large).uses();
    assertTrue(rig.residency.paysToOverlap(rig.scope, SITE, uses));
    assertFalse(rig.residency.paysToOverlap(rig.scope, SITE, Sweep.of(a, a).uses()));
    rig.run(Sweep.of(a, a));
    rig.run(Sweep.of(a, a));
    assertFalse(rig.residency.paysToOverlap(rig.scope, SITE, uses));
    rig.scope.readAll(a, HOST);
    assertTrue(rig.residency.paysToOverlap(rig.scope, SITE, uses));
  }
}
