package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.weaving.gate.OuterStep;
import org.junit.jupiter.api.Test;

class StepTimesTest {
  private final StepTimes times = new StepTimes();

  @Test
  void allEntriesOfAStepAreForeseenForEachStepThatIsLeft() {
    times.entered(new OuterStep(1, 1, 9, 18), 100, 0, 0);
    times.entered(new OuterStep(1, 1, 9, 18), 20, 100, 500);
    assertEquals(0, times.later());
    times.entered(new OuterStep(1, 2, 8, 16), 100, 120, 600);
    assertEquals(8 * 120, times.later());
    assertEquals(17 * 600, times.mostTimeLeft(220));
  }

  @Test
  void aSlowStepDoesNotLengthenTheForecastUntilTheSeriesHasRunForSeconds() {
    long ms = 1_000_000;
    times.entered(new OuterStep(1, 1, 50, 99), ms, 0, 0);
    times.entered(new OuterStep(1, 2, 49, 98), ms, ms, 2 * ms);
    times.entered(new OuterStep(1, 3, 48, 97), ms, 2 * ms, 80 * ms);
    assertEquals(98 * 2 * ms, times.mostTimeLeft(3 * ms));

    times.entered(new OuterStep(1, 4, 48, 96), ms, 3 * ms, 2080 * ms);
    assertEquals(97 * 2000 * ms, times.mostTimeLeft(4 * ms));
  }

  @Test
  void stepsThatDoNotEnterTheLoopLowerTheForecast() {
    times.entered(new OuterStep(1, 10, 90, 180), 100, 0, 0);
    times.entered(new OuterStep(1, 20, 80, 160), 100, 100, 500);
    assertEquals(8 * 100, times.later());
  }

  @Test
  void anEarlierSeriesOfStepsIsNoPartOfTheRunningOne() {
    times.entered(new OuterStep(1, 1, 1, 2), 100, 0, 0);
    times.entered(new OuterStep(1, 2, 0, 0), 100, 100, 500);
    assertEquals(200, times.partOf(200));
    times.entered(new OuterStep(2, 1, 1, 2), 100, 200, 1000);
    assertEquals(100, times.partOf(300));
    assertEquals(Double.POSITIVE_INFINITY, times.mostTimeLeft(300));
    assertEquals(0, times.later());
  }

  @Test
  void nothingIsForeseenOutsideSteps() {
    times.entered(null, 100, 0, 0);
    times.entered(null, 100, 100, 100);
    assertEquals(0, times.later());
    assertEquals(0, times.partOf(200));
  }
}
