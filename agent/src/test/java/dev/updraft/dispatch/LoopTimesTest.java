package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** The choice between the original loop and threads, on times that the tests give. */
class LoopTimesTest {
  private static final double WORK = 1e7;
  private static final double ORIGINAL = 2e6;

  private final LoopTimes times = new LoopTimes();

  @Test
  void threadsAreTriedOnlyWhereThereAreSomeAndTheEntryOutlastsTheirWaking() {
    assertEquals(Place.THREADS, times.best(WORK, ORIGINAL, 4).place());
    assertEquals(Place.ORIGINAL, times.best(WORK, ORIGINAL, 1).place());
    assertEquals(Place.ORIGINAL, times.best(WORK, 30_000, 4).place());
  }

  @Test
  void threadsThatLoseAreGivenUpAfterTheirWarmUpAndCostLittleFromThenOn() {
    assertEquals(1, run(3 * ORIGINAL, 10_000) / ORIGINAL / 10_000, 0.01);
  }

  @Test
  void threadsThatWinKeepNearlyAllEntries() {
    assertEquals(0.3, run(0.3 * ORIGINAL, 10_000) / ORIGINAL / 10_000, 0.01);
  }

  @Test
  void threadsThatLostOnceGetTheLoopBackWhenTheyHaveBecomeFaster() {
    run(3 * ORIGINAL, 100);
    run(0.3 * ORIGINAL, 2_000);
    assertEquals(Place.THREADS, times.best(WORK, ORIGINAL, 4).place());
  }

  @Test
  void sizesAreMeasuredApart() {
    run(3 * ORIGINAL, 100);
    assertEquals(Place.THREADS, times.best(100 * WORK, 100 * ORIGINAL, 4).place());
  }

  /** Returns the total time of so many entries. */
  private double run(double onThreads, int entries) {
    double total = 0;
    for (int entry = 0; entry < entries; entry++) {
      boolean threads = times.bestOrTrial(WORK, ORIGINAL, 4) == Place.THREADS;
      if (threads) {
        times.ranOnThreads(WORK, onThreads);
      }
      total += threads ? onThreads : ORIGINAL;
    }
    return total;
  }
}
