package dev.updraft.dispatch;

import dev.updraft.config.Rule;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.HostData;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Plan;
import dev.updraft.weaving.gate.Gate;
import java.util.Objects;

/**
 * Offers an entry to its loop's {@link ChunkMerger}, and launches the merged chunks if it leads.
 */
final class MergedEntry {
  /** How long a round waits for its next member at most, in nanoseconds. */
  private static final long LONGEST_TIMEOUT = 4_000_000;

  /** Under {@code when: always}, a thread may need the core of another before it can come. */
  private static final long TIMEOUT_IF_ALWAYS = 20_000_000;

  /** Waiting may take one part in so many of the entry's time. */
  private static final int TIMEOUT_SHARE = 10;

  private final EntryLaunches launches;
  private final LoopGate gate;
  private final Specialisation specialisation;
  private final Plan plan;

  MergedEntry(EntryLaunches launches, Specialisation specialisation, Plan plan) {
    this.launches = launches;
    this.gate = launches.gate;
    this.specialisation = specialisation;
    this.plan = plan;
  }

  /** Returns the index of the exit if the entry has run, and else {@link Gate#DECLINED}. */
  int run(long start) {
    ChunkShape shape = specialisation.chunkShape;
    if (shape == null || !mayMerge() || !gate.merger.isWorthJoining(timeout())) {
      return Gate.DECLINED;
    }
    if (isPreparing()) {
      return goOnAlone();
    }
    int trips = launches.trips(plan);
    ChunkMerger.Member member =
        new ChunkMerger.Member(
            specialisation, shape.read(launches.values, launches.locals, trips), trips);
    ChunkMerger.Outcome outcome = gate.merger.join(member, timeout());
    if (outcome == ChunkMerger.Outcome.LEADS) {
      outcome = lead(member, trips, start);
    }
    if (outcome == ChunkMerger.Outcome.TOO_SOON) {
      return goOnAlone();
    }
    if (outcome == ChunkMerger.Outcome.ALONE) {
      return Gate.DECLINED;
    }
    launches.markStored();
    if (outcome == ChunkMerger.Outcome.BROKEN) {
      throw new IllegalStateException("a launch of " + gate.loop.name() + " has failed midway");
    }
    return launches.leave(plan.nest(), () -> {});
  }

  /**
   * Another thread's launch finds only what is on the host, and knows nothing of this one's data
   * clauses. By default, chunks are merged only for a device, since they have a thread each
   * already.
   */
  private boolean mayMerge() {
    Rule rule = launches.rule;
    return launches.entry.iterations() == 0
        && !launches.entry.hasStandIns()
        && (launches.timer == null || gate.compiledFor != null)
        && !gate.dispatch.config.verify()
        && launches.scope.heldBytes() == 0
        && gate.dispatch.config.data().isEmpty()
        && rule.create().isEmpty()
        && rule.copy().isEmpty()
        && rule.copyin().isEmpty()
        && rule.copyout().isEmpty();
  }

  private boolean isPreparing() {
    return launches.timer != null && gate.regionOf(launches.entry).isPreparing();
  }

  /** Without kernels and idle cores a chunk has nowhere to go, so it is spared its own proof. */
  private int goOnAlone() {
    if (gate.cores.hasNoIdleCore()) {
      throw PlacementPolicy.unprofitable();
    }
    return Gate.DECLINED;
  }

  private long timeout() {
    EntryTimer timer = launches.timer;
    return timer == null
        ? TIMEOUT_IF_ALWAYS
        : Math.min(LONGEST_TIMEOUT, (long) (timer.remainingNanos() / TIMEOUT_SHARE));
  }

  private ChunkMerger.Outcome lead(ChunkMerger.Member leader, int own, long start) {
    ChunkMerger.Outcome outcome = ChunkMerger.Outcome.ALONE;
    EntryValues ofOwnChunk = launches.values;
    try {
      launches.values = ofOwnChunk.copy();
      BackendRunner all =
          launches.proveSlice(Objects.requireNonNull(specialisation.slicing), leader.trips);
      if (all.launch.data().stream().allMatch(HostData::isInArrays)) {
        all.chunks = 1 + leader.followers.size();
        outcome = ChunkMerger.Outcome.BROKEN;
        launches.executeForOthers(all, start, (double) leader.trips / own);
        outcome = ChunkMerger.Outcome.RAN;
        launches.announce(specialisation, plan, all.launch.binding().variant(), leader.trips);
      }
    } catch (Refused | BackendRunner.NoHeap declined) {
      // Nothing has changed, and each chunk may still be launched on its own.
      outcome = isPreparing() ? ChunkMerger.Outcome.TOO_SOON : ChunkMerger.Outcome.ALONE;
      launches.markUnstored();
    } finally {
      launches.values = ofOwnChunk;
      gate.merger.end(leader, outcome);
    }
    return outcome;
  }
}
