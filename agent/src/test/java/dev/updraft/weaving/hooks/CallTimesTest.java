package dev.updraft.weaving.hooks;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class CallTimesTest {
  private static final long MILLISECOND = 1_000_000;

  private final CallTimes times = new CallTimes();

  @Test
  void pausesBetweenShortCallsDoNotMakeThemLong() {
    for (int i = 0; i < 100; i++) {
      times.timed(i % 4 == 3 ? 1_000 : 50 * MILLISECOND);
    }
    assertFalse(times.areLong());
  }

  @Test
  void longCallsCountOnceTheyAddUpToTheCostOfWeaving() {
    for (int i = 0; i < 10; i++) {
      times.timed(MILLISECOND);
    }
    assertFalse(times.areLong());
    times.timed(MILLISECOND);
    assertTrue(times.areLong());
  }
}
