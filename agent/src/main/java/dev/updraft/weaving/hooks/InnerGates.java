package dev.updraft.weaving.hooks;

import dev.updraft.support.StackHeadroom;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopWeight;
import java.lang.invoke.MutableCallSite;
import org.jspecify.annotations.Nullable;

/**
 * Follows whether anything inside a loop is worth a look.
 *
 * <p>The gates of its inner loops start switched off, so that the JIT compiles the nest as it was
 * written. Switching them on makes HotSpot compile the method again, so it is done at most once,
 * when the loop's iterations have stayed long for a while. The larger the method, the longer both
 * must be. A loop in which nothing has been worth a look for long is idle, and runs without a
 * context. Threads race on the counts, of which any value is safe.
 */
final class InnerGates {
  /** After so many iterations in which nothing inside was worth a look, the loop is idle. */
  private static final int PATIENCE = 1 << 11;

  private static final int PATIENCE_IF_ALWAYS = 1 << 15;

  /** After a back-off, so many iterations run in a context again. */
  private static final int PROBED_ITERATIONS = 1 << 4;

  /** A loop of so few iterations would be half over before they were timed. */
  private static final int FEW_ITERATIONS = 8;

  /**
   * An iteration is long if it takes so many times what the shortest entry worth offloading does.
   */
  private static final int LONG_ITERATION = 3;

  /** Long iterations must add up to this before a class is rewritten for the sake of a callee. */
  private static final long WORTH_A_CALLEE_NANOS = 10_000_000;

  private final LoopWeight weight;
  private @Nullable MutableCallSite callSite;
  private boolean leads;
  private boolean always;
  private boolean entered;
  private boolean switchedOff;
  private boolean deservesCallees;
  private int idleIterations;
  private long longNanos;

  InnerGates(LoopWeight weight) {
    this.weight = weight;
  }

  /** The loop holds a gate, or a call that may lead to one. */
  void markLeading() {
    leads = true;
  }

  /** With {@code offloadsAlways}, every gate is on from the start. */
  void start(boolean offloadsAlways) {
    always = offloadsAlways;
    deservesCallees = offloadsAlways;
  }

  /** The switch of the loops that lie directly inside this one. */
  MutableCallSite callSite() {
    if (callSite == null) {
      callSite = always ? RegionSwitches.ALWAYS_ON : new MutableCallSite(RegionSwitches.OFF);
      switchedOff = !always;
    }
    return callSite;
  }

  /** Whether the loop needs its context for the sake of what it holds. */
  boolean mayLead() {
    return leads && idleIterations < longIterationsNeeded();
  }

  /** Whether it holds something, and has long found no use for it. */
  boolean isIdle() {
    return leads && idleIterations >= longIterationsNeeded();
  }

  /** Whether its iterations are to be timed, even where nothing else would give it a context. */
  boolean needsTiming() {
    return switchedOff && mayLead();
  }

  /**
   * Whether its iterations may be long enough for a callee's loops to be offloaded. Weaving a short
   * callee would only keep the JIT from inlining it.
   */
  boolean deservesCallees() {
    return deservesCallees;
  }

  /** Starts an entry. At the first, no code has been compiled that a switch would discard. */
  void enter(long span) {
    if (!deservesCallees && (span <= FEW_ITERATIONS || span == Gate.UNKNOWN_SPAN)) {
      deservesCallees = true;
    }
    if (!entered) {
      entered = true;
      if (span <= FEW_ITERATIONS) {
        switchOn();
      }
    }
  }

  /** Counts an iteration that is about to start, and returns false if the loop is idle. */
  boolean countIteration(RunningLoop running) {
    if (!mayLead()) {
      return false;
    }
    idleIterations++;
    if (switchedOff || !deservesCallees) {
      long now = System.nanoTime();
      if (running.lastIteration != 0) {
        timed(now - running.lastIteration);
      }
      running.lastIteration = now;
    }
    return true;
  }

  /** Something inside was worth a look. */
  void wake() {
    idleIterations = 0;
  }

  void endBackOff() {
    idleIterations = Math.min(idleIterations, longIterationsNeeded() - PROBED_ITERATIONS);
  }

  private int longIterationsNeeded() {
    return always ? PATIENCE_IF_ALWAYS : PATIENCE;
  }

  /**
   * Iterations are long at first because they are interpreted, so one short one starts the count
   * again.
   */
  void timed(long nanos) {
    if (nanos < LONG_ITERATION * weight.shortestEntryNanos()) {
      longNanos = 0;
      return;
    }
    // One iteration alone may be a pause of the collector.
    boolean confirms = longNanos > 0;
    longNanos += nanos;
    deservesCallees |= longNanos > WORTH_A_CALLEE_NANOS;
    wake();
    if (confirms && longNanos > weight.recompileNanos()) {
      switchOn();
    }
  }

  private void switchOn() {
    MutableCallSite site = callSite;
    if (site != null && switchedOff && StackHeadroom.isAmple()) {
      switchedOff = false;
      site.setTarget(RegionSwitches.ON);
    }
  }
}
