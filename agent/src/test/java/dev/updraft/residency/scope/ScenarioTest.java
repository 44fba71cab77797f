package dev.updraft.residency.scope;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.residency.LaunchOutcome;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Set {@code -Dresidency.programs} for a longer run. */
class ScenarioTest {
  private static final int PROGRAMS = Integer.getInteger("residency.programs", 150);

  @Test
  void launchesHostAccessesEvictionsAndFaultsAgreeWithThePlainJvm() {
    Map<LaunchOutcome, Integer> outcomes = new EnumMap<>(LaunchOutcome.class);
    long evictions = 0;
    for (int seed = 0; seed < PROGRAMS; seed++) {
      try (Rig rig = new Rig(seed % 2 == 0 ? 1 << 20 : 3000 + seed % 23 * 600)) {
        new Scenario(rig, seed).play(120).forEach((key, n) -> outcomes.merge(key, n, Integer::sum));
        evictions +=
            rig.reasons("download").stream().filter(why -> why.contains("was full")).count();
        assertEquals(List.of(), rig.memory.warnings());
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
    assertEquals(
        Set.of(
            LaunchOutcome.DONE,
            LaunchOutcome.FAULTED,
            LaunchOutcome.NO_MEMORY,
            LaunchOutcome.SHARED_ROWS),
        outcomes.keySet());
    assertTrue(evictions > PROGRAMS, "only " + evictions + " evictions");
  }

  @Test
  void aHeapThatIsFullNowAndThenChangesNoResult() {
    long evacuations = 0;
    for (int seed = 0; seed < PROGRAMS; seed++) {
      try (Rig rig = new Rig(seed % 2 == 0 ? 1 << 20 : 12_000)) {
        Random heap = new Random(~seed);
        new Scenario(rig, seed).beforeEachStep(() -> rig.heap.full = heap.nextInt(4) == 0).play(80);
        evacuations += rig.reasons("download").stream().filter(why -> why.contains("heap")).count();
        assertEquals(List.of(), rig.memory.warnings());
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
    assertTrue(evacuations > PROGRAMS, "only " + evacuations + " evacuations");
  }

  @Test
  void anyOneFailedDeviceCallGivesOneWarningAndTheRightResult() {
    for (int seed = 0; seed < PROGRAMS; seed++) {
      try (Rig rig = new Rig(seed % 2 == 0 ? 1 << 20 : 12_000)) {
        AtomicInteger countdown = new AtomicInteger(1 + new Random(~seed).nextInt(100));
        rig.device.failWhen(call -> countdown.decrementAndGet() == 0);
        new Scenario(rig, seed).play(60);
        assertEquals(countdown.get() <= 0 ? 1 : 0, rig.memory.warnings().size());
      } catch (Error | RuntimeException e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
  }
}
