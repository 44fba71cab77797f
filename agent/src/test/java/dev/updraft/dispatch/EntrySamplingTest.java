package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigReader;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.NestState;
import dev.updraft.weaving.gate.RegionRun;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which entries of a loop around parallel streams are watched. */
class EntrySamplingTest extends TimedGates {
  private Dispatcher dispatch;
  private LoopGate layers;
  private LoopGate stream;
  private int steps;
  private int watched;

  EntrySamplingTest() {
    use(Config.DEFAULT);
  }

  @Test
  void fewEntriesAreWatchedButTheLoopIsAnalysedAfterSixSecondsAllTheSame() {
    runUntilAnalysed(step -> 10 * MS, 0, 0);
    assertEquals(601, steps);
    assertEquals(24, watched);
    assertTrue(dispatch.parallelStreams.keepCoresBusy(now));
    assertEquals(6000.0 * MS, layers.hotness.spent(), 1);
  }

  @Test
  void aLongForecastEndsTheSamplingAsSoonAsItIsBelieved() {
    runUntilAnalysed(step -> 10 * MS, 0, 10_000);
    assertEquals(31, steps);
  }

  @Test
  void entriesThatAreNotWatchedStillCorrectAForecastFromColdCode() {
    runUntilAnalysed(step -> step < 2 ? 90 * MS : 10 * MS, 0, 100);
    assertTrue(now > 4900 * MS, "analysed after " + now / MS + " ms");
  }

  @Test
  void aColdFirstEntryDoesNotSetTheShareOfTheStreamsForGood() {
    runStep(30 * MS, 20 * MS, 0);
    runUntilAnalysed(step -> 30 * MS, 0, 0);
    assertEquals(0, dispatch.parallelStreams.serialShare(now), 0.02);
  }

  @Test
  void allEntriesAreWatchedIfASumMayBeReordered() {
    use(ConfigReader.parse("offload:\n  - method: A#f\n    reassociate: true"));
    runUntilAnalysed(step -> 10 * MS, 0, 0);
    assertEquals(601, watched);
  }

  @Test
  void longEntriesAreAllWatched() {
    runUntilAnalysed(step -> 100 * MS, 0, 0);
    assertEquals(steps, watched);
  }

  @Test
  void entriesThatAreMostlySerialAreAllWatched() {
    runUntilAnalysed(step -> MS, 2 * MS, 0);
    assertTrue(steps > 100);
    assertEquals(steps, watched);
  }

  @Test
  void streamsArePassedOverOnlyWhileTheEntryIsExpectedToLast() {
    while (steps == watched) {
      runStep(10 * MS, 0, 0);
    }
    assertFalse(dispatch.passesOverStreams());
    now -= 1;
    assertTrue(dispatch.passesOverStreams());
  }

  @ParameterizedTest
  @CsvSource({"10000000, 0, false", "50000, 0, true", "7000000, 3000000, true"})
  void withoutADeviceOnlyShortStreamsOrSerialWorkMakeTheLoopWorthAnAnalysis(
      long inStream, long serial, boolean isAnalysed) {
    use(Config.DEFAULT.withBackend(Config.Backend.THREADS, null));
    boolean attempts = false;
    while (!attempts && now < 20_000 * MS) {
      attempts = runStep(inStream, serial, 0);
    }
    assertEquals(isAnalysed, attempts);
  }

  private void use(Config config) {
    dispatch = dispatch(config, null, 16);
    layers = site(dispatch, 1);
    stream = site(dispatch, 2, LoopOutline.Form.PARALLEL_STREAM);
  }

  private void runUntilAnalysed(IntToLongFunction inStream, long serial, double laterEntries) {
    boolean attempts = false;
    while (!attempts) {
      attempts = runStep(inStream.applyAsLong(steps), serial, laterEntries);
    }
  }

  private boolean runStep(long inStream, long serial, double laterEntries) {
    LoopEntry entry = new LoopEntry(new RegionRun("region"), true, NestState.OPEN);
    entry.expectLaterEntries(laterEntries);
    entry.visit(SPAN);
    boolean attempts = layers.observe(entry);
    steps++;
    if (entry.isPassedOver()) {
      now += inStream + serial;
    } else {
      watched++;
      if (!attempts) {
        runEntry(stream, inStream);
        now += serial;
        layers.ended(entry);
      }
    }
    return attempts;
  }
}
