package dev.updraft.weaving.hooks;

import dev.updraft.support.Daemons;
import dev.updraft.support.StackHeadroom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends the back-off of methods and loops that have stopped calling the agent. They count nothing
 * while they are backed off, so that they write no shared memory and run at their original speed.
 */
final class BackOffTimer {
  private static final long TICK_NANOS = 100_000_000;

  /** Whatever backs off again and again waits twice as long each time, up to so many doublings. */
  private static final int MOST_DOUBLINGS = 6;

  private final List<Timeout> running = new ArrayList<>();
  private boolean ticks;

  /** The back-off of one method or loop. */
  abstract static class Timeout {
    private volatile boolean started;
    private int doublings;
    private int ticksLeft;

    /** Called on the timer's thread. */
    abstract void expire();

    /** Has the next back-off be a short one again. */
    void reset() {
      if (doublings != 0) {
        doublings = 0;
      }
    }
  }

  /** Does nothing if the timeout is running. False if it cannot be started from this frame. */
  boolean start(Timeout timeout) {
    return timeout.started || (StackHeadroom.isAmple() && add(timeout));
  }

  private synchronized boolean add(Timeout timeout) {
    if (!timeout.started) {
      timeout.started = true;
      timeout.ticksLeft = 1 << timeout.doublings;
      timeout.doublings = Math.min(MOST_DOUBLINGS, timeout.doublings + 1);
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
