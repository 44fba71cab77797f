package dev.updraft.weaving.hooks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class IdleCallsTest {
  private static final int NEVER = -1;
  private static final long FREQUENT = 1_000;
  private static final long RARE = 200_000;

  private long now;
  private final IdleCalls calls = new IdleCalls(() -> now);

  @Test
  void frequentCallsBackOffOnce() {
    assertEquals(4097, callsUntilBackOff(FREQUENT));
    assertTrue(calls.isBackedOff());
    assertEquals(NEVER, callsUntilBackOff(FREQUENT));
  }

  @Test
  void rareCallsKeepTheirRegionsUntilTheyBecomeFrequent() {
    assertEquals(NEVER, callsUntilBackOff(RARE));
    assertFalse(calls.isBackedOff());

    callsUntilBackOff(FREQUENT);
    assertTrue(calls.isBackedOff());
  }

  @Test
  void aProbeIsShortHoweverLongTheBackOffWas() {
    callsUntilBackOff(FREQUENT);
    now += 5_000_000_000L;
    calls.probe();
    assertEquals(65, callsUntilBackOff(FREQUENT));
  }

  @Test
  void anOffloadStartsTheCountAgain() {
    callsUntilBackOff(FREQUENT);
    calls.reset();
    assertEquals(4097, callsUntilBackOff(FREQUENT));
  }

  private int callsUntilBackOff(long nanosApart) {
    for (int call = 1; call <= 20_000; call++) {
      now += nanosApart;
      if (calls.countCall()) {
        return call;
      }
    }
    return NEVER;
  }
}
