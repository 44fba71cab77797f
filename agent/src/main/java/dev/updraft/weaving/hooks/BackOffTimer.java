package dev.updraft.weaving.hooks;

import dev.updraft.support.Daemons;
import dev.updraft.support.StackHeadroom;
import dev.updraft.weaving.gate.Offloader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends the back-off of methods and loops that have stopped calling the agent. They count nothing
 * while they are backed off, so that they write no shared memory and run at their original speed.
 */
final class BackOffTimer {
  private static final long TICK_NANOS = 100_000_000;

  /**
   * The wait of a method or loop doubles each time that it backs off again, up to this many times.
   */
  private static final int MOST_DOUBLINGS = 6;

  /**
   * The end of a back-off can make HotSpot profile a method again. Where many threads run it, that
   * costs tenths of a second, so the wait is as long as after this many doublings.
   */
  private static final int CONTENDED_DOUBLINGS = 8;

  private final Offloader offloader;
  private final List<Timeout> running = new ArrayList<>();
  private boolean ticks;

  /** The back-off of one method or loop. */
  abstract static class Timeout {
    private volatile boolean started;
    private int doublings;
    private int ticksLeft;

    /** Ends the back-off. It is called on the timer's thread. */
    abstract void expire();

    /** The length of the back-off that is starting. */
    int ticks(boolean isContended) {
      int length = 1 << (isContended ? CONTENDED_DOUBLINGS : doublings);
      doublings = Math.min(MOST_DOUBLINGS, doublings + 1);
      return length;
    }

    /** Makes the next back-off a short one again. */
    void reset() {
      if (doublings != 0) {
        doublings = 0;
      }
    }
  }

  BackOffTimer(Offloader offloader) {
    this.offloader = offloader;
  }

  /**
   * Starts a timeout unless it is running. Returns false if too little stack is left to start it.
   */
  boolean start(Timeout timeout) {
    return timeout.started
        || (StackHeadroom.isAmple() && add(timeout, offloader.contendingThreads() > 1));
  }

  private synchronized boolean add(Timeout timeout, boolean isContended) {
    if (!timeout.started) {
      timeout.started = true;
      timeout.ticksLeft = timeout.ticks(isContended);
      running.add(timeout);
    }
    if (!ticks) {
      ticks = true;
      Daemons.of("updraft-timer", this::keepTicking).start();
    }
    return true;
  }

  private void keepTicking() {
    List<Timeout> expired = new ArrayList<>();
    boolean goesOn = true;
    while (goesOn) {
      LockSupport.parkNanos(TICK_NANOS);
      goesOn = tick(expired);
      expired.forEach(Timeout::expire);
      expired.clear();
    }
  }

  private synchronized boolean tick(List<Timeout> expired) {
    for (Timeout timeout : running) {
      if (--timeout.ticksLeft == 0) {
        timeout.started = false;
        expired.add(timeout);
      }
    }
    running.removeIf(timeout -> timeout.ticksLeft == 0);
    ticks = !running.isEmpty();
    return ticks;
  }
}
