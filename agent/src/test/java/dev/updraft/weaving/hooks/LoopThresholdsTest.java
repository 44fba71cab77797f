package dev.updraft.weaving.hooks;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.weaving.gate.LoopWeight;
import org.junit.jupiter.api.Test;

class LoopThresholdsTest {
  private static final long MS = 1_000_000;

  private final LoopThresholds thresholds =
      new LoopThresholds(new InnerGates(new LoopWeight(5, false, false, 0)));
  private final BackOffTimer timer = new BackOffTimer(loop -> null);

  @Test
  void entriesThatFollowEachOtherAtOnceWalkTheStackOnlyIfTheyAreMuchLonger() {
    thresholds.start(Thresholds.reserve(1), 2);
    assertTrue(thresholds.affordsStackWalk(100, 10 * MS, timer));
    assertTrue(thresholds.affordsStackWalk(100, 11 * MS, timer));
    assertFalse(thresholds.affordsStackWalk(150, 11 * MS + 1000, timer));
    assertTrue(thresholds.affordsStackWalk(1000, 11 * MS + 2000, timer));
  }
}
