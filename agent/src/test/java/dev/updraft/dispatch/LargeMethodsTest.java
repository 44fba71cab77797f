package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.gate.OuterStep;
import org.junit.jupiter.api.Test;

/** When the loops of a large method are analysed in a series of time steps. */
class LargeMethodsTest {
  private static final long MS = 1_000_000;

  @Test
  void theyAreAnalysedEarlyInALongSeriesOnly() {
    assertEquals(17, firstAnalysedStep(400));
    assertEquals(40, firstAnalysedStep(140));
    assertEquals(0, firstAnalysedStep(100));
  }

  /** Each step takes 20 ms, of which the loop has half. It is 0 if there is no analysis. */
  private int firstAnalysedStep(int steps) {
    LoopWeight large = new LoopWeight(500, false, false, 3000);
    Hotness hotness = new Hotness(large, BreakEven.of(16, true), new Hotness.OfMethod());
    for (int step = 1; step <= steps; step++) {
      int left = steps - step;
      hotness.steps.entered(
          new OuterStep(1, step, left, left), 10 * MS, hotness.spent(), step * 20 * MS);
      if (hotness.deservesAnalysis(hotness.steps.later(), 0, 0)) {
        return step;
      }
      hotness.addTimed(10 * MS);
    }
    return 0;
  }
}
