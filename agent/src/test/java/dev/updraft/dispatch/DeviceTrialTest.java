package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When a loop that has passed its trial leaves the device again, and when it returns. */
class DeviceTrialTest {
  private static final double MS = 1e6;

  private final DeviceTrial trial = new DeviceTrial();

  @BeforeEach
  void passTheTrial() {
    for (int launch = 0; launch < 9; launch++) {
      trial.launched(0);
    }
  }

  @Test
  void aLoopThatSeemsToLoseIsTimedTwiceMoreBeforeItLeaves() {
    assertFalse(trial.timesNextLaunch());
    assertTrue(trial.endures(-MS, 0) && trial.timesNextLaunch());
    assertTrue(trial.endures(-MS, 0) && trial.timesNextLaunch());
    assertFalse(trial.endures(-MS, 0));
  }

  @Test
  void itStaysUntilItHasLostWhatLeavingCosts() {
    assertEquals(49, launchesEndured(50 * MS));
    assertFalse(trial.endures(MS, 50 * MS));
    assertEquals(49, launchesEndured(50 * MS));
  }

  @Test
  void aLoopThatHasLeftOrWouldLoseMuchGetsNoSuchLaunch() {
    assertFalse(trial.endures(-100 * MS, 500 * MS));
    trial.ranOnHost(MS);
    assertEquals(0, launchesEndured(50 * MS));
  }

  @Test
  void aLaunchThatACompilerMayHaveHeldUpIsRepeatedOnceThatHasEnded() {
    trial.timed(false);
    trial.enter(1);
    assertEquals(200 * MS, trial.kernel(200 * MS, MS / 10, MS, false));
    assertEquals(MS / 10, trial.kernel(200 * MS, MS / 10, MS, true));
    assertTrue(trial.timesNextLaunch());
    trial.timed(true);
    assertEquals(200 * MS, trial.kernel(200 * MS, MS / 10, MS, true));
  }

  @Test
  void aHopelessKernelIsTimedAgainEverMoreRarely() {
    trial.enter(1);
    assertEquals(1001, entriesUntilRetry());
    assertEquals(2001, entriesUntilRetry());
  }

  private int entriesUntilRetry() {
    int entries = 0;
    for (; trial.kernel(101 * MS, MS / 10, MS, true) > MS; entries++) {
      trial.ranOnHost(MS);
    }
    trial.timed(true);
    trial.launched(0);
    return entries;
  }

  private int launchesEndured(double leaving) {
    int launches = 0;
    while (trial.endures(-MS, leaving)) {
      trial.launched(0);
      launches++;
    }
    return launches;
  }
}
