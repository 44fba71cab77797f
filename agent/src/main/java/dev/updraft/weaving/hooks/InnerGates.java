package dev.updraft.weaving.hooks;

import dev.updraft.support.StackHeadroom;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.gate.NestState;
import dev.updraft.weaving.gate.Offloader;
import java.lang.invoke.MutableCallSite;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tracks whether the inner loops and the callees of a loop are candidates for offloading.
 *
 * <p>The gates of its inner loops start switched off, so that the JIT compiles the nest as it was
 * written. Switching them on makes HotSpot compile the method again, so it is done at most once,
 * when the loop's iterations have stayed long for a while. The larger the method, the longer both
 * the iterations and that while must be. A loop in which no gate has wanted an entry for a long
 * time is idle, and runs without a context. Threads race on the counts, which is safe because they
 * only affect speed.
 */
final class InnerGates {
  /** The loop is idle after this many iterations in which no inner gate wanted an entry. */
  private static final int IDLE_LIMIT = 1 << 11;

  private static final int IDLE_LIMIT_IF_ALWAYS = 1 << 15;

  /** After a back-off, this many iterations run in a context again. */
  private static final int PROBED_ITERATIONS = 1 << 4;

  /** Idle gates cost longer iterations less than compiling the method again without them would. */
  private static final long SLOWED_ITERATION_NANOS = 20_000;

  /** A loop with this few iterations would be half over before they were timed. */
  private static final int FEW_ITERATIONS = 8;

  /** An outermost loop this short would lose a noticeable share if its first step were not seen. */
  private static final int FEW_STEPS = 100;

  /**
   * An iteration is long if it takes this many times as long as the shortest entry that is worth
   * offloading.
   */
  private static final int LONG_ITERATION = 3;

  private static final int MOST_SHORT_IN_A_ROW = 8;

  /** HotSpot has compiled a loop by the time that it has run for so long. */
  private static final long INTERPRETED_NANOS = 250_000_000;

  private final LoopWeight weight;
  private @Nullable MutableCallSite callSite;
  private boolean containsGates;
  private boolean always;
  private boolean entered;
  private boolean switchedOff;

  /** Whether the switch was turned on before any iteration had been timed. */
  private boolean isOnUntimed;

  private boolean isWorthWeavingCallees;
  private int idleIterations;
  private long halfIdleAt;
  private long longNanos;
  private long latestNanos;

  /** The time of the long iterations since the last run of short ones. */
  private long mixedNanos;

  private int shortInARow;
  private @Nullable Offloader offloader;

  InnerGates(LoopWeight weight) {
    this.weight = weight;
  }

  /** The loop holds a gate, or a call that may lead to one. */
  void markContainsGate() {
    containsGates = true;
  }

  /** With {@code offloadsAlways}, every gate is on from the start. */
  void start(boolean offloadsAlways, Offloader offloader) {
    this.offloader = offloader;
    always = offloadsAlways;
    isWorthWeavingCallees = offloadsAlways;
  }

  /** The switch of the loops that lie directly inside this one. */
  MutableCallSite callSite() {
    if (callSite == null) {
      callSite = always ? RegionSwitches.ALWAYS_ON : new MutableCallSite(RegionSwitches.OFF);
      switchedOff = !always;
    }
    return callSite;
  }

  /** Whether the loop needs its context because a gate inside it may be used. */
  boolean mayReachGate() {
    return containsGates && idleIterations < idleLimit();
  }

  /** Whether the loop contains gates or calls, but none has been used for a long time. */
  boolean isIdle() {
    return containsGates && idleIterations >= idleLimit();
  }

  boolean isOff() {
    return switchedOff;
  }

  /** Whether its iterations are to be timed, even where nothing else would give it a context. */
  boolean needsTiming() {
    return switchedOff && mayReachGate();
  }

  /**
   * Whether its iterations may be long enough for a callee's loops to be offloaded. Weaving a short
   * callee would only keep the JIT from inlining it.
   */
  boolean isWorthWeavingCallees() {
    return isWorthWeavingCallees;
  }

  /**
   * Starts an entry. A loop with few iterations turns its switch on at its first entry, when that
   * discards no compiled code yet. It turns the switch off again if it becomes idle and its
   * iterations are short.
   *
   * @param isOutermost whether no loop runs around it, in its own method or in a caller
   */
  void enter(long span, boolean isOutermost) {
    if (!isWorthWeavingCallees && (span <= FEW_ITERATIONS || span == Gate.UNKNOWN_SPAN)) {
      isWorthWeavingCallees = true;
    }
    if (!entered) {
      entered = true;
      isWorthWeavingCallees |=
          span <= FEW_STEPS
              && isOutermost
              && Objects.requireNonNull(offloader).repaysCallees(weight, NestState.OPEN, 0, 0);
      if (span <= FEW_ITERATIONS && switchedOff) {
        switchOn();
        isOnUntimed = true;
      }
    }
  }

  /** Counts an iteration that is about to start, and returns false if the loop is idle. */
  boolean countIteration(RunningLoop running, NestState state) {
    if (!mayReachGate()) {
      return false;
    }
    if (++idleIterations == IDLE_LIMIT / 2 && isOnUntimed) {
      halfIdleAt = System.nanoTime();
    } else if (idleIterations == IDLE_LIMIT && isOnUntimed) {
      if (System.nanoTime() - halfIdleAt < IDLE_LIMIT / 2 * SLOWED_ITERATION_NANOS) {
        switchOff();
      }
    } else if (switchedOff || !isWorthWeavingCallees) {
      long now = System.nanoTime();
      if (running.lastIteration != 0) {
        timed(now - running.lastIteration, running.iterationsLeft(), state);
      }
      running.lastIteration = now;
    }
    return true;
  }

  /** Counts iterations that will run without a context as if they were like the latest. */
  void skip(long iterations) {
    if (longNanos > 0) {
      longNanos += latestNanos * iterations;
      mixedNanos += latestNanos * iterations;
    }
  }

  /** Records that an inner gate has wanted an entry. */
  void markActive() {
    idleIterations = 0;
  }

  void endBackOff() {
    idleIterations = Math.min(idleIterations, idleLimit() - PROBED_ITERATIONS);
  }

  private int idleLimit() {
    return always ? IDLE_LIMIT_IF_ALWAYS : IDLE_LIMIT;
  }

  /**
   * Records the time of an iteration. The first iterations are long only because they are
   * interpreted, so a single short one resets the total. Long ones that keep coming between short
   * ones, as the sweeps of an iterative solver do, count in full once that cannot be the reason.
   */
  void timed(long nanos, long iterationsLeft, NestState state) {
    if (nanos < LONG_ITERATION * weight.shortestEntryNanos()) {
      longNanos = 0;
      mixedNanos = ++shortInARow < MOST_SHORT_IN_A_ROW ? mixedNanos : 0;
      return;
    }
    shortInARow = 0;
    latestNanos = nanos;
    mixedNanos += nanos;
    // A single long iteration may be a pause of the garbage collector, so a second must confirm it.
    boolean confirms = longNanos > 0;
    longNanos = mixedNanos > INTERPRETED_NANOS ? mixedNanos : longNanos + nanos;
    markActive();
    Offloader policy = Objects.requireNonNull(offloader);
    double spent = (double) longNanos;
    double foreseen = (double) nanos * (double) iterationsLeft;
    long least = CallTimes.worthRecompiling(policy);
    if (!isWorthWeavingCallees && longNanos > least) {
      isWorthWeavingCallees = policy.repaysCallees(weight, state, spent, foreseen);
    }
    if (confirms
        && switchedOff
        && longNanos > least + weight.recompileNanos() / 4
        && policy.repaysInnerGates(weight, state, spent, foreseen)) {
      switchOn();
    }
  }

  void switchOn() {
    MutableCallSite site = callSite;
    if (site != null && switchedOff && StackHeadroom.isAmple()) {
      switchedOff = false;
      site.setTarget(RegionSwitches.ON);
    }
  }

  private void switchOff() {
    MutableCallSite site = callSite;
    if (site != null && StackHeadroom.isAmple()) {
      isOnUntimed = false;
      switchedOff = true;
      site.setTarget(RegionSwitches.OFF);
    }
  }
}
