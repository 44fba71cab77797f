package dev.updraft.residency.scope;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.residency.DeviceLostError;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Loses the device for good, at some call of a random program. */
class ReplayTest {
  private static final int PROGRAMS = Integer.getInteger("residency.programs", 300);

  @Test
  void aLostDeviceGivesTheRightResultOrAnErrorAndReplayGivesTheResultMoreOften() {
    int without = 0;
    int with = 0;
    for (int seed = 0; seed < PROGRAMS; seed++) {
      without += survives(seed, false) ? 1 : 0;
      with += survives(seed, true) ? 1 : 0;
    }
    assertTrue(with > without + PROGRAMS / 10, with + " with replay, and " + without + " without");
  }

  @Test
  void launchesAreReplayedAfterAScratchArrayOfTheirsHasDied() {
    Rig rig = new Rig();
    rig.replays = true;
    int[] array = Rig.ints(5000);
    int[] expected = Rig.swept(array, 2);
    int[] scratch = new int[array.length];
    rig.scope.allocations().allocated(scratch, true);
    rig.run(Sweep.of(array, scratch));
    rig.run(Sweep.of(scratch, array));
    rig.scope.allocations().dead(scratch);
    rig.device.failWhen(call -> true);
    rig.scope.readAll(array, Rig.HOST);
    assertArrayEquals(expected, array);
    close(rig);
  }

  private static boolean survives(int seed, boolean replays) {
    Rig rig = new Rig(seed % 4 > 0 ? 1 << 20 : 12_000);
    rig.replays = replays;
    AtomicInteger countdown = new AtomicInteger(1 + new Random(~seed).nextInt(60));
    rig.device.failWhen(call -> countdown.decrementAndGet() <= 0);
    try {
      new Scenario(rig, seed).play(25);
      return true;
    } catch (DeviceLostError e) {
      return false;
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("seed " + seed, e);
    } finally {
      close(rig);
    }
  }

  /** An array that a failed launch has spoilt cannot be downloaded even from a working device. */
  private static void close(Rig rig) {
    rig.device.failWhen(call -> false);
    try {
      rig.residency.close();
      rig.device.close();
    } catch (DeviceLostError e) {
      return;
    }
  }
}
