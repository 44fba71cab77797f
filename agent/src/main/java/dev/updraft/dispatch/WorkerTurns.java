package dev.updraft.dispatch;

import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.support.Waits;
import dev.updraft.weaving.gate.Gate;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Lets one of the workers that share a counter claim its indices for a launch. A claim succeeds
 * only if the counter has stood still since the proof began, so the others wait meanwhile. Every
 * wait has a limit, and no result depends on any. Times are nanoseconds.
 */
final class WorkerTurns {
  private static final long LONGEST_WAIT = 50_000_000;

  /** The workers that come within this time follow the first one's decision against a launch. */
  private static final long DECISION_HOLDS = 20_000_000;

  /** After so many claims in a row have failed, a worker that is overtaken gives up. */
  private static final int MOST_FAILURES = 64;

  /** A worker that comes this long after a claim is taken to have another counter. */
  private static final long LONGEST_DELAY = 100_000_000;

  private volatile boolean areTaken;
  private volatile boolean hasClaimed;
  private volatile long claimedAt;
  private final AtomicInteger waiting = new AtomicInteger();
  private @Nullable Thread holder;
  private final AtomicLong decisions = new AtomicLong();
  private boolean hasDeclined;
  private long declinedAt;
  private int failures;

  /** The loop has a plan that claims indices, so its attempts take turns from now on. */
  void begin() {
    areTaken = true;
  }

  boolean areTaken() {
    return areTaken;
  }

  /** Whether a worker has been overtaken, and waits for another one to try. */
  boolean isAwaited() {
    return waiting.get() > 0;
  }

  /**
   * Whether a launch may have taken the indices of an entry that has run for so long, or of one
   * that has come too late. Such an entry's time says nothing of the original loop.
   */
  boolean mayHaveShortened(double entryNanos) {
    return hasClaimed && System.nanoTime() - claimedAt < entryNanos + LONGEST_DELAY;
  }

  /** The calling thread has claimed indices. */
  void claimed() {
    claimedAt = System.nanoTime();
    hasClaimed = true;
    decide(true);
  }

  /** A worker has found no index left, so none need wait for it. */
  void noteEnd() {
    if (isAwaited()) {
      decide(true);
    }
  }

  /** Makes an attempt, in the calling thread's turn if turns are taken. */
  int run(OffloadAttempt attempt, long start) {
    if (areTaken && !take()) {
      return Gate.DECLINED;
    }
    long before = decisions.get();
    try {
      return attempt.run(start);
    } catch (Refused refused) {
      String reason = refused.refusal().reason();
      if (reason.equals(Refusal.OVERTAKEN) && yieldToOthers(before)) {
        throw new Refused(Refusal.PROGRESS, refused.refusal().detail());
      } else if (areTaken && !reason.equals(Refusal.PROGRESS)) {
        // A refusal may hold for this worker's values alone.
        decide(!reason.equals(Refusal.NOT_PROFITABLE) && !reason.equals(Refusal.OVERTAKEN));
      }
      throw refused;
    } finally {
      if (areTaken) {
        end();
      }
    }
  }

  /** Lets the other workers go on, and try for themselves if {@code mayTry}. */
  private synchronized void decide(boolean mayTry) {
    decisions.incrementAndGet();
    failures = 0;
    hasDeclined = !mayTry;
    declinedAt = System.nanoTime();
    end();
    notifyAll();
  }

  /** Returns false if another worker has just decided against a launch. */
  private synchronized boolean take() {
    Waits.until(this, () -> holder == null, LONGEST_WAIT);
    if (hasDeclined && System.nanoTime() - declinedAt < DECISION_HOLDS) {
      return false;
    }
    holder = Thread.currentThread();
    return true;
  }

  private synchronized void end() {
    if (holder == Thread.currentThread()) {
      holder = null;
      notifyAll();
    }
  }

  /**
   * Waits for a decision after the given ones, so that the worker that has overtaken this one finds
   * the counter at rest. Returns whether a further try is of use.
   */
  private synchronized boolean yieldToOthers(long before) {
    end();
    if (++failures > MOST_FAILURES) {
      return false;
    }
    waiting.incrementAndGet();
    try {
      Waits.until(this, () -> decisions.get() != before, LONGEST_WAIT);
    } finally {
      waiting.decrementAndGet();
    }
    return true;
  }
}
