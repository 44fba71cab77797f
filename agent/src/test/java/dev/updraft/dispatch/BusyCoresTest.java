package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.gate.NestState;
import dev.updraft.weaving.gate.RegionRun;
import org.junit.jupiter.api.Test;

/** When the loops of a program whose parallel streams use all cores are analysed. */
class BusyCoresTest extends TimedGates {
  private static final LoopWeight NEST = new LoopWeight(30, false, false, 0);

  private final Dispatcher dispatch = dispatch(null, 16);
  private final LoopGate stream = parallelStream(dispatch);

  @Test
  void aStreamIsAnalysedOnlyOnceTheProcessHasRunForSixSeconds() {
    assertEquals(6000, entriesUntilAnalysed(stream, 0));
  }

  @Test
  void theEntriesToComeCountOnceHotSpotMustHaveCompiledTheStream() {
    assertEquals(300, entriesUntilAnalysed(stream, 10_000));
  }

  @Test
  void inALongProcessAStreamIsAnalysedDuringItsFirstEntryIfThereAreCoresToSpare() {
    LoopGate onTwoCores = parallelStream(dispatch(null, 2));
    now += 6000 * MS;
    assertTrue(runEntry(stream, MS));
    assertFalse(runEntry(onTwoCores, MS));
  }

  @Test
  void theSecondEntryOfAStreamThatOutlastsTheDriverWaitsForItsAnalysis() {
    assertFalse(runEntry(stream, 2500 * MS));
    assertTrue(runEntry(stream, 2500 * MS));
  }

  @Test
  void aLoopAroundStreamsWaitsAsTheyDo() {
    LoopGate layers = site(dispatch, 1);
    int steps = 0;
    for (boolean attempts = false; !attempts; steps++) {
      LoopEntry entry = new LoopEntry(new RegionRun("region"), false, NestState.OPEN);
      entry.visit(SPAN);
      attempts = layers.observe(entry);
      runEntry(stream, 10 * MS);
      layers.ended(entry);
    }
    assertEquals(601, steps);
  }

  @Test
  void aSerialLoopBetweenStreamsNeedsOneSecondOfItsOwn() {
    LoopGate serial = site(dispatch, 1);
    int steps = 0;
    for (runEntry(stream, MS); !runEntry(serial, MS); runEntry(stream, MS)) {
      steps++;
    }
    assertEquals(1000, steps);
  }

  @Test
  void theFirstThreadOfALaterBatchOfTasksDoesNotTakeTheCoresForIdle() throws InterruptedException {
    LoopGate inTasks = site(dispatch, 1);
    for (int i = 0; i < 200; i++) {
      Thread task = new Thread(() -> runEntry(inTasks, MS / 10));
      task.start();
      task.join();
    }
    now += 980 * MS;
    assertEquals(5000, entriesUntilAnalysed(inTasks, 0));
  }

  @Test
  void innerGatesStayOffWhereStreamsMakeTheIterationsLong() {
    assertTrue(dispatch.repaysInnerGates(NEST, NestState.OPEN, 2e9, 0));
    runEntry(stream, 80 * MS);
    now += 20 * MS;
    assertFalse(dispatch.repaysInnerGates(NEST, NestState.OPEN, 2e9, 0));
    assertTrue(dispatch.repaysInnerGates(NEST, NestState.OPEN, 2e9, 4e9));
  }

  @Test
  void onTwoCoresOnlyTheTimeOutsideTheStreamsCountsForInnerGates() {
    Dispatcher onTwoCores = dispatch(null, 2);
    runEntry(parallelStream(onTwoCores), 90 * MS);
    now += 10 * MS;
    onTwoCores.breakEven.analysisStarted();
    assertFalse(onTwoCores.repaysInnerGates(NEST, NestState.OPEN, 1e9, 3e9));
    assertTrue(onTwoCores.repaysInnerGates(NEST, NestState.OPEN, 1e9, 6e9));
  }

  @Test
  void aStreamThatIsNoLongerTimedStillKeepsTheCoresBusy() {
    runEntry(stream, MS);
    for (int i = 0; i < 100; i++) {
      stream.skipped(SPAN);
      now += MS;
    }
    assertEquals(0, dispatch.parallelStreams.serialShare(now), 0.01);
    now += 1000 * MS;
    assertFalse(dispatch.parallelStreams.keepCoresBusy(now));
  }

  @Test
  void aForecastThatOnlyJustReachesSixSecondsCountsOnceTheJitMustHaveFinished() {
    assertEquals(1500, entriesUntilAnalysed(stream, 5_500));
  }

  private static LoopGate parallelStream(Dispatcher dispatch) {
    return new LoopGate(
        dispatch, new LoopOutline("A#g:1", 1, NEST, LoopOutline.Form.PARALLEL_STREAM, () -> null));
  }
}
