package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.support.MonitorFuture;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/**
 * The policy for a region, on times that the tests give. A loop takes 10 ms on the host and 1 ms as
 * a kernel.
 */
class RegionPlacementTest {
  private static final double MS = 1e6;

  private final RegionPlacement region = new RegionPlacement("region");

  @Test
  void anEntryThatRepaysItsOwnCopiesGoesAtOnce() {
    assertTrue(admits(100 * MS, MS, 30 * MS, 0));
  }

  @Test
  void loopsThatAreASmallPartOfTheirRegionStayOnTheHost() {
    for (int entry = 0; entry < 1000; entry++) {
      region.elapse(100 * MS);
      assertFalse(region.deservesKernels(9 * MS, 0) || admits(10 * MS, MS, MS, 0));
    }
  }

  @Test
  void anUploadIsMadeOnceTheEntriesOnTheHostHaveLostAsMuch() {
    assertEquals(14, entriesUntilAdmitted(60 * MS));
  }

  @Test
  void aLoopWhoseDataNeverStaysIsKeptOffTheDevice() {
    for (int entry = 0; entry < 1000; entry++) {
      assertFalse(admits(10 * MS, MS, 60 * MS, 60 * MS));
    }
  }

  @Test
  void aLoopThatIsSlowerAsAKernelRunsThereIfTheHostWouldHaveToDownload() {
    entriesUntilAdmitted(0);
    assertFalse(admits(0.01 * MS, 0.02 * MS, 0, 0));
    assertTrue(admits(0.01 * MS + 3 * MS, 0.02 * MS, 0, 0));
  }

  @Test
  void aRegionThatLosesReturnsToTheHostAndTriesAgainEverLater() {
    int[] waits = new int[4];
    for (int stay = 0; stay < waits.length; stay++) {
      waits[stay] = entriesUntilAdmitted(20 * MS);
      while (region.isOnDevice()) {
        region.credit(9 * MS);
        region.charge(30_000_000);
      }
    }
    for (int stay = 2; stay < waits.length; stay++) {
      assertTrue(waits[stay] > 3 * waits[stay - 1], Arrays.toString(waits));
    }
  }

  @Test
  void lossesDoNotCountWhileALoopIsStillBeingPrepared() {
    entriesUntilAdmitted(0);
    MonitorFuture<Boolean> compiling = new MonitorFuture<>();
    region.compiles(compiling, 0);
    region.charge(1_000_000_000);
    assertTrue(region.isOnDevice() && region.hasKernels());
    compiling.complete(true);
    region.charge(1_000_000_000);
    assertFalse(region.isOnDevice() || region.hasKernels());
  }

  @Test
  void aRegionThatGainedInAnEarlierRunMovesAtOnceButOnlyOnce() {
    region.trustEarlierGain();
    assertEquals(1, entriesUntilAdmitted(60 * MS));
    region.charge(2_000_000_000);
    assertTrue(entriesUntilAdmitted(60 * MS) > 100);
  }

  @Test
  void whatIsSpentOnceOnDataThatStaysIsNoReasonToReturn() {
    entriesUntilAdmitted(0);
    region.invest(300 * MS);
    region.charge(300_000_000);
    assertTrue(region.isOnDevice());
    region.charge(100_000_000);
    assertFalse(region.isOnDevice());
  }

  @Test
  void oldGainsDoNotExcuseLossesForLong() {
    entriesUntilAdmitted(0);
    region.credit(100_000 * MS);
    region.charge(1_000_000_000);
    assertFalse(region.isOnDevice());
  }

  @Test
  void anUploadThatTheComingEntriesWillRepayIsMadeAtOnce() {
    double saving = RegionPlacement.saving(100 * MS, 5 * MS, 600 * MS, 0);
    assertFalse(region.admits(saving, 600 * MS, 1, RegionPlacement.foreseen(saving, 100 * MS, 3)));
    assertTrue(region.admits(saving, 600 * MS, 1, RegionPlacement.foreseen(saving, 100 * MS, 9)));
  }

  private int entriesUntilAdmitted(double copies) {
    int entries = 1;
    while (!admits(10 * MS, MS, copies, 0)) {
      entries++;
    }
    return entries;
  }

  private boolean admits(double host, double kernel, double copies, double usualCopies) {
    return region.admits(RegionPlacement.saving(host, kernel, copies, usualCopies), copies, 1, 0);
  }
}
