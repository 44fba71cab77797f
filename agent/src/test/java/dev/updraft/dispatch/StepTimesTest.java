package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.weaving.gate.OuterStep;
import org.junit.jupiter.api.Test;

class StepTimesTest {
  private final StepTimes times = new StepTimes();

  @Test
  void allEntriesOfAStepAreForeseenForEachStepThatIsLeft() {
    times.entered(new OuterStep(1, 1, 9), 100, 0);
    times.entered(new OuterStep(1, 1, 9), 20, 100);
    assertEquals(0, times.later());
    times.entered(new OuterStep(1, 2, 8), 100, 120);
    assertEquals(8 * 120, times.later());
  }

  @Test
  void stepsThatDoNotEnterTheLoopLowerTheForecast() {
    times.entered(new OuterStep(1, 10, 90), 100, 0);
    times.entered(new OuterStep(1, 20, 80), 100, 100);
    assertEquals(8 * 100, times.later());
  }

  @Test
  void anEarlierSeriesOfStepsIsNoPartOfTheRunningOne() {
    times.entered(new OuterStep(1, 1, 1), 100, 0);
    times.entered(new OuterStep(1, 2, 0), 100, 100);
    assertEquals(200, times.partOf(200));
    times.entered(new OuterStep(2, 1, 1), 100, 200);
    assertEquals(100, times.partOf(300));
    assertEquals(0, times.later());
  }

  @Test
  void nothingIsForeseenOutsideSteps() {
    times.entered(null, 100, 0);
    times.entered(null, 100, 100);
    assertEquals(0, times.later());
    assertEquals(0, times.partOf(200));
  }
}
