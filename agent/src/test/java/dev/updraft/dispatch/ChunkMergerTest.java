package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.dispatch.ChunkMerger.Member;
import dev.updraft.dispatch.ChunkMerger.Outcome;
import org.junit.jupiter.api.Test;

class ChunkMergerTest {
  private static final long HOUR = 3_600_000_000_000L;

  private final ChunkMerger merger = new ChunkMerger();
  private final Member leader = new Member(null, null, 1);

  @Test
  void roundsThatCameBeforeTheKernelsAreNotHeldAgainstLaterOnes() {
    for (int i = 0; i < 10; i++) {
      merger.end(leader, Outcome.TOO_SOON);
    }
    assertTrue(merger.isWorthJoining(HOUR));
  }

  @Test
  void roundsThatFailPauseMergingForATimeUntilOneSucceeds() {
    merger.end(leader, Outcome.ALONE);
    assertTrue(merger.isWorthJoining(HOUR));
    merger.end(leader, Outcome.ALONE);
    assertFalse(merger.isWorthJoining(HOUR));
    assertTrue(merger.isWorthJoining(0));
    merger.end(leader, Outcome.RAN);
    assertTrue(merger.isWorthJoining(HOUR));
  }
}
