package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Binding;
import dev.updraft.bind.Variant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The choice between the original loop and threads, on times that the tests give. */
class LoopTimesTest {
  private static final double WORK = 1e7;
  private static final double ORIGINAL = 2e6;

  private final LoopTimes times = new LoopTimes();
  private long now;
  private int threads = 4;
  private double firstPreparation;
  private double laterPreparation;
  private double preparation;

  @Test
  void threadsAreTriedOnlyWhereThereAreSomeAndTheEntryOutlastsTheirWaking() {
    assertEquals(Place.THREADS, times.best(WORK, ORIGINAL, guess(ORIGINAL, 4)).place());
    assertEquals(Place.ORIGINAL, times.best(WORK, ORIGINAL, guess(ORIGINAL, 1)).place());
    assertEquals(Place.ORIGINAL, times.best(WORK, 30_000, guess(30_000, 4)).place());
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
    run(3 * ORIGINAL, 1_000);
    run(0.3 * ORIGINAL, 2_000);
    assertEquals(Place.THREADS, times.best(WORK, ORIGINAL, guess(ORIGINAL, 4)).place());
  }

  @Test
  void threadsWhoseCodeIsSlowUntilTheJitHasCompiledItGetTheLoopAtOnceAfterwards() {
    double lost = 0;
    while (now < 600_000_000) {
      lost += run(12 * ORIGINAL, 1) - ORIGINAL;
    }
    assertEquals(0, lost / now, 0.1);
    run(0.1 * ORIGINAL, 200);
    assertEquals(0.1, run(0.1 * ORIGINAL, 100) / ORIGINAL / 100, 0.02);
  }

  @Test
  void manyThreadsThatLostToColdCodeAreSoonTriedAgain() {
    threads = 16;

    run(100 * ORIGINAL, 500);
    assertEquals(0.2, run(0.1 * ORIGINAL, 5_000) / ORIGINAL / 5_000, 0.1);
  }

  @Test
  void whatOnlyTheFirstLaunchOfASeriesPreparesDoesNotKeepALoopFromThreads() {
    firstPreparation = 2 * ORIGINAL;
    run(3 * ORIGINAL, 1_000);
    run(0.3 * ORIGINAL, 2_000);
    assertEquals(0.3, run(0.3 * ORIGINAL, 10_000) / ORIGINAL / 10_000, 0.02);
  }

  @Test
  void whatEveryLaunchPreparesDoes() {
    firstPreparation = 2 * ORIGINAL;
    laterPreparation = 2 * ORIGINAL;
    assertEquals(1, run(0.3 * ORIGINAL, 10_000) / ORIGINAL / 10_000, 0.02);
  }

  @Test
  void sizesAreMeasuredApart() {
    run(3 * ORIGINAL, 1_000);
    assertEquals(
        Place.THREADS, times.best(100 * WORK, 100 * ORIGINAL, guess(100 * ORIGINAL, 4)).place());
  }

  @Test
  void anOriginalLoopThatHasFallenBackToTheInterpreterIsNotTakenToBeThatSlow() {
    assertEquals(ORIGINAL, times.plausible(WORK, ORIGINAL));
    assertEquals(1.5 * ORIGINAL, times.plausible(WORK, 1.5 * ORIGINAL));
    assertEquals(2 * ORIGINAL, times.plausible(WORK, 30 * ORIGINAL), 1);
    assertEquals(8 * ORIGINAL, times.plausible(4 * WORK, 120 * ORIGINAL), 1);
  }

  @Test
  void oneEntryThatWasHeldUpDoesNotMakeTheLoopSeemSlowButThreeDo() {
    double work = 1e5;
    times.size(work).measured(Place.ORIGINAL, work, 26e6);
    assertEquals(80_000, times.unlessHeldUp(work, times.original(work, Double.NaN), 20_000));
    assertEquals(26e6, times.unlessHeldUp(work, times.original(work, Double.NaN), 0));
    times.size(work).measured(Place.ORIGINAL, work, 26e6);
    times.size(work).measured(Place.ORIGINAL, work, 26e6);
    assertEquals(26e6, times.unlessHeldUp(work, times.original(work, Double.NaN), 20_000));
  }

  @Test
  void theEndOfAPauseForColdCodeAsksForOneAttempt() {
    assertFalse(times.takesEndOfPause(() -> now));

    times.ranOnThreads(WORK, 2 * ORIGINAL, ORIGINAL, now);
    assertFalse(times.takesEndOfPause(() -> now));

    now += 1_000_000_000;
    assertTrue(times.takesEndOfPause(() -> now));
    assertFalse(times.takesEndOfPause(() -> now));
  }

  /** Returns the total time of so many entries. */
  private double run(double onThreads, int entries) {
    double total = 0;
    for (int entry = 0; entry < entries; entry++) {
      boolean shared =
          !times.awaitsJit(now)
              && times.bestOrTrial(WORK, ORIGINAL, guess(ORIGINAL, threads)) == Place.THREADS;
      if (shared) {
        times.ranOnThreads(
            WORK, times.recurring(WORK, preparation, onThreads, ORIGINAL), ORIGINAL, now);
      }
      double nanos = shared ? preparation + onThreads : ORIGINAL;
      preparation = shared ? laterPreparation : firstPreparation;
      total += nanos;
      now += (long) nanos;
    }
    return total;
  }

  private static double guess(double original, int threads) {
    Variant facts =
        new Variant(Set.of(), Set.of(), Set.of(), Map.of(), Set.of(), Set.of(), false, Set.of());
    return LoopTimes.guessOnThreads(
        new Binding(facts, Map.of(), Map.of(), WORK, null), original, threads);
  }
}
