package dev.updraft.dispatch;

import dev.updraft.support.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the entries that threads make of one loop at about the same time, and finds runs of
 * chunks that follow one another. The thread of a run's first chunk launches them all while the
 * others wait. Data that all chunks read then travels once, and the launch has all their
 * iterations. Times are nanoseconds.
 */
final class ChunkMerger {
  /** After rounds without a merged launch, none is made for up to so many of their timeouts. */
  private static final int LONGEST_PAUSE = 1024;

  /** One round in so many waits for more chunks than any has had so far. */
  private static final int PROBE_INTERVAL = 8;

  private volatile @Nullable List<Member> gathering;
  private volatile boolean isInUse;
  private int largest;
  private int rounds;
  private int pause;
  private long pausedAt;

  /** What has become of a member's chunk. */
  enum Outcome {
    /** Its own thread is to launch {@link Member#trips} iterations, and then call {@link #end}. */
    LEADS,
    /** It has not run. */
    ALONE,
    /** It has not run, because the kernels for a merged launch are not ready. */
    TOO_SOON,
    RAN,
    /** A launch has failed, and may have stored some of its results. */
    BROKEN
  }

  /** One entry in a round. */
  static final class Member {
    final Specialisation specialisation;
    final ChunkShape.Chunk chunk;
    final List<Member> followers = new ArrayList<>();

    /** Its own iterations, and those of its followers. */
    int trips;

    private @Nullable Outcome outcome;

    Member(Specialisation specialisation, ChunkShape.Chunk chunk, int trips) {
      this.specialisation = specialisation;
      this.chunk = chunk;
      this.trips = trips;
    }

    private boolean isFollowedBy(Member next) {
      Member last = followers.isEmpty() ? this : followers.get(followers.size() - 1);
      return next != this
          && next.specialisation == specialisation
          && last.chunk.isFollowedBy(next.chunk)
          && trips <= Integer.MAX_VALUE - next.trips;
    }
  }

  /** Whether a round is waiting for more members. */
  boolean isGathering() {
    return gathering != null;
  }

  /** Whether any entry has been offered. */
  boolean isInUse() {
    return isInUse;
  }

  /** Whether the next entry is to {@link #join} with this timeout. */
  synchronized boolean isWorthJoining(long timeout) {
    return gathering != null || pause <= 1 || System.nanoTime() - pausedAt >= pause * timeout;
  }

  /**
   * Waits until it is known what becomes of a chunk.
   *
   * @param timeout how long a round waits for its next member
   */
  synchronized Outcome join(Member member, long timeout) {
    isInUse = true;
    List<Member> round = gathering;
    if (round == null) {
      gather(member, timeout);
    } else {
      round.add(member);
      notifyAll();
    }
    Waits.until(this, () -> member.outcome != null, Long.MAX_VALUE);
    return Objects.requireNonNull(member.outcome);
  }

  /** Tells the followers of a leader what has become of their chunks. */
  synchronized void end(Member leader, Outcome outcome) {
    for (int i = 0; i < leader.followers.size(); i++) {
      leader.followers.get(i).outcome = outcome;
    }
    notifyAll();
    if (outcome != Outcome.TOO_SOON) {
      backOffUnless(outcome == Outcome.RAN);
    }
  }

  private void gather(Member first, long timeout) {
    List<Member> round = new ArrayList<>(List.of(first));
    int enough = rounds++ % PROBE_INTERVAL == 0 ? Integer.MAX_VALUE : Math.max(2, largest);
    gathering = round;
    List<Member> leaders = List.of();
    try {
      for (int before = 0; before < round.size() && round.size() < enough; ) {
        int size = round.size();
        Waits.until(this, () -> round.size() > size, timeout);
        before = size;
      }
      largest = Math.max(largest, round.size());
      leaders = leaders(round);
    } finally {
      // Even if the stack or the heap has run out, no member is left waiting.
      gathering = null;
      for (int i = 0; i < round.size(); i++) {
        round.get(i).outcome = Outcome.ALONE;
      }
      notifyAll();
    }
    for (int i = 0; i < leaders.size(); i++) {
      Member leader = leaders.get(i);
      leader.outcome = Outcome.LEADS;
      for (int j = 0; j < leader.followers.size(); j++) {
        leader.followers.get(j).outcome = null;
      }
    }
    if (leaders.isEmpty()) {
      backOffUnless(false);
    }
  }

  /** Joins the members into runs, and returns the first of each that has several. */
  private static List<Member> leaders(List<Member> round) {
    List<Member> runs = new ArrayList<>(round);
    for (boolean hasGrown = true; hasGrown; ) {
      hasGrown = false;
      for (int i = 0; i < runs.size(); i++) {
        Member run = runs.get(i);
        Member next = runs.stream().filter(run::isFollowedBy).findFirst().orElse(null);
        if (next != null) {
          run.followers.add(next);
          run.followers.addAll(next.followers);
          run.trips += next.trips;
          runs.remove(next);
          hasGrown = true;
        }
      }
    }
    return runs.stream().filter(run -> !run.followers.isEmpty()).toList();
  }

  private void backOffUnless(boolean hasMerged) {
    pause = hasMerged ? 0 : Math.min(LONGEST_PAUSE, 3 * pause + 1);
    pausedAt = System.nanoTime();
  }
}
