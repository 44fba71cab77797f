package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.Config;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.NestState;
import dev.updraft.weaving.gate.RegionRun;
import org.junit.jupiter.api.Test;

/** What becomes of an entry that is over before an analysis could pay. */
class ShortEntriesTest extends TimedGates {
  @Test
  void anEntryThatCannotRepayAnAnalysisIsLeftAloneAfterAQuarterOfItsIterations() {
    assertEquals(750, iterationsLeftUnwatched(MS / 2), 4);
    assertEquals(0, iterationsLeftUnwatched(4 * MS));
  }

  /** Of 1,000 on two cores without a device. It is 0 if the loop is analysed instead. */
  private long iterationsLeftUnwatched(long iterationNanos) {
    LoopGate site =
        site(dispatch(Config.DEFAULT.withBackend(Config.Backend.THREADS, null), null, 2), 1);
    LoopEntry entry = new LoopEntry(new RegionRun("region"), true, NestState.OPEN);
    long left = 1000;
    for (entry.visit(left); !site.observe(entry); entry.visit(left)) {
      if (entry.isTooShort()) {
        assertFalse(site.awaitsEnd(entry));
        assertEquals(1000.0 * iterationNanos, site.hotness.spent(), MS);
        return left;
      }
      left -= entry.revisitAfter();
      now += entry.revisitAfter() * iterationNanos;
    }
    return 0;
  }

  @Test
  void aLoneEntryIsAnalysedOnlyIfItOutlastsAFirstAnalysis() {
    assertFalse(isAnalysed(site(dispatch(null, 16), 1), 600 * MS));
    assertTrue(isAnalysed(site(dispatch(null, 16), 1), 800 * MS));
  }

  @Test
  void aSecondEntrySuggestsMoreToCome() {
    LoopGate site = site(dispatch(null, 16), 1);
    assertFalse(isAnalysed(site, 200 * MS));
    assertTrue(isAnalysed(site, 200 * MS));
  }

  @Test
  void afterAnAnalysisTheNextIsQuickEnough() {
    LoopGate site = site(dispatch(null, 16), 1);
    site.hotness.analysisStarted();
    assertTrue(isAnalysed(site, 400 * MS));
  }

  private boolean isAnalysed(LoopGate site, long nanos) {
    LoopEntry entry = new LoopEntry(new RegionRun("region"), true, NestState.OPEN);
    long left = 1000;
    for (entry.visit(left); !site.observe(entry); entry.visit(left)) {
      long iterations = entry.revisitAfter() == 0 ? left : Math.min(left, entry.revisitAfter());
      left -= iterations;
      now += iterations * nanos / 1000;
      if (left == 0) {
        site.ended(entry);
        return false;
      }
    }
    return true;
  }
}
