package dev.updraft.weaving.hooks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class SyncLossesTest {
  private static final long MS = 1_000_000;

  @Test
  void aCallWhoseCopiesAreMuchOfATimeStepRepaysWeavingTheSecondTime() {
    assertEquals(2, callsUntilWoven(16_000_000, 5 * MS));
    assertEquals(2, callsUntilWoven(1000, MS));
  }

  @Test
  void aRareCallMustHaveCostAsMuchAsARewriting() {
    assertEquals(87, callsUntilWoven(16_000_000, 200 * MS));
    assertEquals(1, callsUntilWoven(4_000_000_000L, 200 * MS));
  }

  private static int callsUntilWoven(long bytes, long interval) {
    SyncLosses losses = new SyncLosses();
    int calls = 0;
    while (!losses.repayWeaving()) {
      losses.add(bytes, ++calls * interval);
    }
    return calls;
  }
}
