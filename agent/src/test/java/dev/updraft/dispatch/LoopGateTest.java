package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.Config;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.gate.NestState;
import dev.updraft.weaving.gate.RegionRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a gate looks at its loop, on a clock that the tests set. */
class LoopGateTest extends TimedGates {
  @TempDir private Path folder;

  @Test
  void aShortFlatLoopNeverCallsTheAgent() {
    LoopGate site = site(dispatch(null), 1);
    assertFalse(site.wants(1000, false));
    assertTrue(site.wants(1000, true));
    assertTrue(site.wants(SPAN, false));
  }

  @Test
  void entriesThatProveShortAreBackedOffUntilTheyAreLongerOrTheTimerEnds() {
    LoopGate site = site(dispatch(null), 1);
    runEntry(site, 5_000);
    assertFalse(site.wants(SPAN, false));
    assertTrue(site.isBackedOff() && site.wants(2 * SPAN, false));
    site.reconsider();
    assertTrue(site.wants(SPAN, false));
  }

  @Test
  void anEntryIsAloneIfItIsTheFirstOfItsRegionAndTheLastRegionHadOnlyOne() {
    LoopGate site = site(dispatch(null), 1);
    RegionRun second = new RegionRun("region");
    assertFalse(isAlone(site, new RegionRun("region")));
    assertTrue(isAlone(site, second));
    assertFalse(isAlone(site, second));
    assertFalse(isAlone(site, new RegionRun("region")));
    assertTrue(isAlone(site, new RegionRun("region")));
  }

  private static boolean isAlone(LoopGate site, RegionRun region) {
    LoopEntry entry = new LoopEntry(region, true, NestState.OPEN);
    entry.visit(SPAN);
    site.observe(entry);
    return site.attempts.isAlone(entry);
  }

  @Test
  void timeInTheInterpreterDoesNotCountAsMoreEntriesThanThereWere() {
    LoopGate site = site(dispatch(null), 1);
    runEntry(site, 10 * MS);
    runEntry(site, MS / 10);
    assertEquals(2, site.hotness.entriesSoFar(MS / 10.0));
  }

  @Test
  void onTwoCoresAnEntryThatIsNearlyOverIsNotAnalysedForItsPast() {
    Hotness hotness = site(dispatch(null, 2), 1).hotness;
    hotness.addTimed(9000.0 * MS);
    assertFalse(hotness.deservesAnalysis(500.0 * MS, 0, 9000.0 * MS));
    assertTrue(hotness.deservesAnalysis(2000.0 * MS, 0, 9000.0 * MS));
    assertTrue(hotness.deservesAnalysis(500.0 * MS, 0, 1000.0 * MS));
  }

  @Test
  void aLoopMustRunForLongerOnTwoCoresThanOnSixteenToRepayItsAnalysis() {
    assertEquals(99, entriesUntilAnalysed(site(dispatch(null, 16), 1), 0));
    assertEquals(1162, entriesUntilAnalysed(site(dispatch(null, 2), 1), 0));
  }

  @Test
  void theStepsThatAnOuterLoopHasLeftCountTowardsTheAnalysis() {
    assertEquals(225, entriesUntilAnalysed(site(dispatch(null, 2), 1), 1000));
  }

  @Test
  void onTwoCoresWithoutADeviceThePastAloneMustBeFiveTimesWhatTheAnalysisCosts() {
    Config threads = Config.DEFAULT.withBackend(Config.Backend.THREADS, null);
    assertEquals(5106, entriesUntilAnalysed(site(dispatch(threads, null, 2), 1), 0));
    assertEquals(225, entriesUntilAnalysed(site(dispatch(threads, null, 2), 1), 3000));
  }

  @Test
  void noForecastIsBelievedWhileALargeMethodIsProbablyBeingCompiled() {
    Dispatcher dispatch =
        dispatch(Config.DEFAULT.withBackend(Config.Backend.THREADS, null), null, 2);
    LoopWeight large = new LoopWeight(5, true, false, 5000);
    dispatch.gateFor(new LoopOutline("A#g:1", 1, large, LoopOutline.Form.BYTECODE, () -> null));
    assertEquals(3010, entriesUntilAnalysed(site(dispatch, 1), 3000));
  }

  @Test
  void neitherSlowFirstIterationsNorOnePauseMakeAShortEntrySeemLong() {
    LoopGate site = site(dispatch(null, 2), 1);
    LoopEntry entry = new LoopEntry(new RegionRun("region"), true, NestState.OPEN);
    boolean hasPaused = false;
    for (long left = SPAN; left > 0; left -= entry.revisitAfter()) {
      entry.visit(left);
      assertFalse(site.observe(entry), "left: " + left);
      if (entry.revisitAfter() == 0) {
        break;
      }
      boolean pauses = !hasPaused && now > 400 * MS;
      hasPaused |= pauses;
      now +=
          entry.revisitAfter() * (now < 150 * MS ? MS : 500 * MS / SPAN) + (pauses ? 80 * MS : 0);
    }
    assertTrue(hasPaused);
  }

  @Test
  void onlyAnEarlierEntryCountsAsPlacedBefore() {
    LoopGate site = site(dispatch(null), 1);
    runEntry(site, MS);
    site.hotness.placed();
    site.hotness.placed();
    assertFalse(site.hotness.wasPlacedBefore());
    runEntry(site, MS);
    assertTrue(site.hotness.wasPlacedBefore());
  }

  @Test
  void aTriangularLoopIsAnalysedAlthoughItsFirstIterationsPromiseTooLittle() {
    LoopGate site =
        site(dispatch(Config.DEFAULT.withBackend(Config.Backend.THREADS, null), null, 2), 1);
    LoopEntry entry = new LoopEntry(new RegionRun("region"), true, NestState.OPEN);
    long left = 1000;
    // The whole entry takes about 4 s.
    for (entry.visit(left); !site.observe(entry); entry.visit(left)) {
      assertTrue(left > 500 && entry.revisitAfter() > 0 && !entry.isTooShort(), "left: " + left);
      left -= entry.revisitAfter();
      now += entry.revisitAfter() * (1010 - left) * 8_000;
    }
  }

  @Test
  void withoutADeviceTheInnerGatesWaitForTheVerdictOnTheLoopAroundThem() {
    Dispatcher threads =
        dispatch(Config.DEFAULT.withBackend(Config.Backend.THREADS, null), null, 2);
    LoopWeight nest = new LoopWeight(5, false, false, 0);
    assertFalse(threads.repaysInnerGates(nest, NestState.IN_ANALYSIS, 1e9, 1e10));
    assertTrue(threads.repaysInnerGates(nest, NestState.OPEN, 1e9, 1e10));
    assertFalse(threads.repaysCallees(nest, NestState.OPEN, 1e8, 1e8));
    assertTrue(dispatch(null, 2).repaysCallees(nest, NestState.OPEN, 1e8, 1e8));
    assertTrue(dispatch(null, 2).repaysInnerGates(nest, NestState.IN_ANALYSIS, 1e9, 1e10));
  }

  @Test
  void innerGatesStayOffInANestThatEndsBeforeAFirstAnalysisCouldPay() {
    Dispatcher dispatch = dispatch(null);
    LoopWeight nest = new LoopWeight(5, false, false, 0);
    assertFalse(dispatch.repaysInnerGates(nest, NestState.UNANALYSED, 100 * MS, 100 * MS));
    assertTrue(dispatch.repaysInnerGates(nest, NestState.UNANALYSED, 100 * MS, 600 * MS));
    dispatch.breakEven.analysisStarted();
    assertTrue(dispatch.repaysInnerGates(nest, NestState.OPEN, 100 * MS, 100 * MS));
  }

  @Test
  void aLoopGetsAnotherAttemptOnceTheAnalysisOfTheLoopAroundItHasComeToNothing() {
    AttemptPolicy attempts = site(dispatch(null), 1).attempts;
    List<Boolean> granted = new ArrayList<>();
    for (NestState outer :
        List.of(
            NestState.IN_ANALYSIS,
            NestState.IN_ANALYSIS,
            NestState.IN_ANALYSIS,
            NestState.OPEN,
            NestState.OPEN)) {
      attempts.entered(new LoopEntry(new RegionRun("region"), true, outer));
      granted.add(attempts.takesFreeAttempt());
    }
    assertEquals(List.of(true, true, false, true, false), granted);
  }

  @Test
  void theTimeOfALoopInsideAPlannedOneIsNoReasonToAnalyseIt() {
    LoopGate site = site(dispatch(null), 1);
    for (int i = 0; i < 1000; i++) {
      LoopEntry entry = new LoopEntry(new RegionRun("region"), false, NestState.PLANNED);
      entry.visit(SPAN);
      assertFalse(site.observe(entry));
      now += MS;
      site.ended(entry);
    }
    assertEquals(99, entriesUntilAnalysed(site, 0));
  }

  @Test
  void aShortLoopInsideAPlannedOneBacksOff() {
    LoopGate site = site(dispatch(null), 1);
    LoopEntry entry = new LoopEntry(new RegionRun("region"), false, NestState.PLANNED);
    entry.visit(SPAN);
    site.observe(entry);
    now += 1_000;
    site.ended(entry);
    assertFalse(site.wants(SPAN, false));
  }

  @Test
  void aCostlyAttemptThatLackedItsCodeDoesNotHoldBackTheOneAfterThatHasCome() {
    Hotness hotness = site(dispatch(null), 1).hotness;
    MonitorFuture<Boolean> code = new MonitorFuture<>();
    hotness.addTimed(500 * MS);
    hotness.wasted(30 * MS, code);
    assertFalse(hotness.deservesAttempt(700 * MS));
    code.complete(true);
    assertTrue(hotness.deservesAttempt(700 * MS));
    hotness.wasted(30 * MS, code);
    assertFalse(hotness.deservesAttempt(700 * MS));
  }

  @Test
  void aLoopWithLightIterationsIsTimedToItsEndOnlyNowAndThenAndNeverIfItIsLong() {
    assertEquals(2, entriesTimedToTheirEnd(MS));
    assertEquals(0, entriesTimedToTheirEnd(30 * MS));
    assertEquals(32, entriesTimedToTheirEnd(100 * MS));
  }

  @Test
  void aParallelStreamIsNotAnalysedWhereThereIsNoDevice() {
    Dispatcher onThreads =
        dispatch(Config.DEFAULT.withBackend(Config.Backend.THREADS, null), null, 16);
    LoopGate withDevice = site(dispatch(null), 1, LoopOutline.Form.PARALLEL_STREAM);
    LoopGate without = site(onThreads, 1, LoopOutline.Form.PARALLEL_STREAM);
    for (LoopGate site : List.of(withDevice, without)) {
      runEntry(site, 5_000 * MS);
      assertEquals(site == withDevice, runEntry(site, MS));
    }
  }

  @Test
  void aShortLoopIsStillLookedAtWhileItsRegionHasDataOnTheDevice() {
    LoopGate site = site(dispatch(null), 1);
    int entries = 0;
    for (; site.wants(SPAN, true); entries++) {
      runEntry(site, 5_000);
    }
    assertEquals(64, entries);
  }

  @Test
  void aLongFirstEntryIsNoticedFromItsFirstIterations() {
    LoopGate site = site(dispatch(null), 1);
    LoopEntry entry = new LoopEntry(new RegionRun("region"), true, NestState.OPEN);
    long left = SPAN;
    for (entry.visit(left); !site.observe(entry); entry.visit(left)) {
      assertTrue(entry.revisitAfter() > 0);
      left -= entry.revisitAfter();
      now += entry.revisitAfter() * 100_000;
    }
    assertTrue(left > 0.99 * SPAN, "left: " + left);
  }

  @Test
  void iterationsInProfiledCodeDoNotMakeAShortFirstEntrySeemWorthAnAnalysis() {
    assertFalse(isAnalysedInItsFirstEntry(350 * MS));
    assertTrue(isAnalysedInItsFirstEntry(1000 * MS));
  }

  /** The entry would take so long in compiled code, but is a third as fast for 70 ms. */
  private boolean isAnalysedInItsFirstEntry(long nanos) {
    LoopGate site = site(dispatch(null), 1);
    LoopEntry entry = new LoopEntry(new RegionRun("region"), true, NestState.OPEN);
    long start = now;
    long left = SPAN;
    for (entry.visit(left); !site.observe(entry); entry.visit(left)) {
      left -= entry.revisitAfter();
      if (entry.revisitAfter() == 0 || left <= 0) {
        return false;
      }
      now += entry.revisitAfter() * nanos / SPAN * (now - start < 70 * MS ? 3 : 1);
    }
    return true;
  }

  @Test
  void theRestOfALoneEntryMustRepayTheFirstLaunchOfTheJvm() {
    LoopGate site = site(dispatch(null), 1);
    LoopEntry entry = new LoopEntry(new RegionRun("region"), true, NestState.OPEN);
    entry.revisitAfter(1);
    entry.visit(SPAN);
    EntryTimer nearlyOver = new EntryTimer(SPAN, 200 * MS, now);
    assertTrue(site.attempts.isTooLate(entry, nearlyOver));
    assertFalse(site.attempts.isTooLate(entry, new EntryTimer(SPAN, 400 * MS, now)));
    runEntry(site, MS);
    assertFalse(site.attempts.isTooLate(entry, nearlyOver));
  }

  @Test
  void aSecondRunAnalysesAtTheFirstEntryUnlessTheClassHasChanged() throws IOException {
    Path file = folder.resolve("profile");
    Files.writeString(
        file,
        "updraft profile 2 host\n"
            + Integer.toHexString("A#f:1".hashCode())
            + "-1 1 9e8 100000 3e6 9e8 0 9 0.5 0.1 NaN");
    LoopGate known = site(dispatch(file), 1);
    assertTrue(runEntry(known, MS));
    assertEquals(0.5 * (1 << 18), known.times.original(1 << 18, Double.NaN));
    assertFalse(runEntry(site(dispatch(file), 2), MS));
  }

  @Test
  void aSecondRunWaitsForItsKernelsOnlyIfTheyHaveSavedFarMoreThanTheWaitsCost() throws IOException {
    for (double saving : new double[] {1e9, 9e9}) {
      Path file = profileWithSaving(saving, "");
      assertEquals(saving > 2e9, site(dispatch(file), 1).earlier.repaysWaiting());
    }
  }

  @Test
  void kernelsThatAreYetToBeCompiledCountAgainstWaiting() throws IOException {
    for (int uncompiled : new int[] {1, 20}) {
      Path file = profileWithSaving(4e9, "\0A#f:1\0kernel".repeat(uncompiled));
      assertEquals(uncompiled == 1, site(dispatch(file), 1).earlier.repaysWaiting());
    }
  }

  @Test
  void aRunStopsWaitingForKernelsOnceThatHasCostWhatTheySave() throws IOException {
    Dispatcher dispatch = dispatch(profileWithSaving(1.7e9, ""));
    LoopGate site = site(dispatch, 1);
    LoopEntry entry = new LoopEntry(new RegionRun("region"), false, NestState.OPEN);
    dispatch.kernelWaits.await(MonitorFuture.completedFuture(true));
    assertTrue(site.waiting.awaitsKernels(entry));

    dispatch.kernelWaits.await(new MonitorFuture<>());
    assertFalse(site.waiting.awaitsKernels(entry));
  }

  private Path profileWithSaving(double saving, String kernels) throws IOException {
    String loop = Integer.toHexString("A#f:1".hashCode()) + "-1 2 9e9 100000 3e6 9e8 " + saving;
    return Files.writeString(
        folder.resolve("profile"), "updraft profile 2 device\n" + loop + kernels);
  }

  @Test
  void theKernelsThatARunDidNotGetToAreKeptForTheNext() throws IOException {
    Path file = folder.resolve("profile");
    Dispatcher first = dispatch(file);
    LoopGate site = site(first, 1);
    site.compiledFor = first.region("region");
    List<Accelerator.Request> wanted =
        List.of(new Accelerator.Request("A#f:1", "kernel\nvoid f() {}\n"));
    first.profile.save(true, wanted);
    assertEquals(wanted, new StoredProfile(file).uncompiled());
    assertTrue(site(dispatch(file), 1).earlier.usedDevice());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1",
        "1 x 1 1 1 1",
        "1 9e8 1 1 1 1 99 1 1 1",
        "1 9e8 1 1 1 1 9 -1 1 1",
        "1 Infinity 1 1 1 1",
        "1 NaN 1 1 1 1",
        "\0"
      })
  void aDamagedProfileCountsAsNone(String numbers) throws IOException {
    Path file = folder.resolve("profile");
    Files.writeString(
        file,
        "updraft profile 2 host\n" + Integer.toHexString("A#f:1".hashCode()) + "-1 " + numbers);
    assertFalse(runEntry(site(dispatch(file), 1), MS));
  }

  /** Of 32 entries that are each expected to take so long. */
  private int entriesTimedToTheirEnd(long nanos) {
    LoopGate site = site(dispatch(null, 2), 1);
    runEntry(site, nanos);
    int timed = 0;
    for (int i = 0; i < 32; i++) {
      LoopEntry entry = new LoopEntry(new RegionRun("region"), false, NestState.OPEN);
      entry.visit(SPAN);
      site.observe(entry);
      timed += site.awaitsEnd(entry) ? 1 : 0;
    }
    return timed;
  }
}
