package dev.updraft.weaving.hooks;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.Offloader;
import org.junit.jupiter.api.Test;

class CallTimesTest {
  private static final long MILLISECOND = 1_000_000;

  private static final Offloader ALONE = loop -> null;

  private final CallTimes times = new CallTimes();

  @Test
  void callsOnManyThreadsMustStayLongBeyondTheirWarmUp() {
    Offloader contended =
        new Offloader() {
          @Override
          public Gate gateFor(LoopOutline loop) {
            return null;
          }

          @Override
          public int contendingThreads() {
            return 16;
          }
        };
    for (int i = 0; i < 16 * 300; i++) {
      times.timed(MILLISECOND, contended);
    }
    assertFalse(times.areLong());
    times.timed(MILLISECOND, contended);
    assertTrue(times.areLong());
  }

  @Test
  void callsAreShortFromAShortBatchUntilTheNextLongCall() {
    long now = 0;
    for (int i = 0; i < 64; i++) {
      assertFalse(times.endsShortBatch(now) || times.areShort(now));
      now += 1_000;
    }
    assertTrue(times.endsShortBatch(now));
    assertTrue(times.areShort(now + MILLISECOND));
    assertFalse(times.areShort(now + 2 * MILLISECOND));
  }

  @Test
  void pausesBetweenShortCallsDoNotMakeThemLong() {
    for (int i = 0; i < 100; i++) {
      times.timed(i % 4 == 3 ? 1_000 : 50 * MILLISECOND, ALONE);
    }
    assertFalse(times.areLong());
  }

  @Test
  void longCallsCountOnceTheyAddUpToTheCostOfWeaving() {
    for (int i = 0; i < 10; i++) {
      times.timed(MILLISECOND, ALONE);
    }
    assertFalse(times.areLong());
    times.timed(MILLISECOND, ALONE);
    assertTrue(times.areLong());
  }
}
