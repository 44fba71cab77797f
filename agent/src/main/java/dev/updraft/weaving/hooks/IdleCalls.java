package dev.updraft.weaving.hooks;

import java.util.function.LongSupplier;

/**
 * Counts the calls of a method that offload nothing, and tells when it should stop opening regions.
 * Threads race on the fields, which only makes the method back off a little sooner or later.
 */
final class IdleCalls {
  private static final int LIMIT = 1 << 12;

  /** After a back-off, this many calls open a region again. */
  private static final int PROBED = 1 << 6;

  /**
   * A method's first back-off takes a branch that HotSpot has left out, so it compiles the method
   * again, with every caller that has inlined it. Regions cost less than that if the calls are at
   * least so many nanoseconds apart.
   */
  private static final long RARE_CALL_NANOS = 50_000;

  private final LongSupplier clock;
  private int count;
  private long halfCountedAt;
  private boolean hasBackedOff;

  IdleCalls(LongSupplier clock) {
    this.clock = clock;
  }

  /** Counts a call, and returns whether a back-off starts with it. */
  boolean countCall() {
    if (isBackedOff()) {
      return false;
    }
    int calls = ++count;
    if (calls == LIMIT / 2) {
      halfCountedAt = clock.getAsLong();
    }
    if (calls <= LIMIT) {
      return false;
    }
    if (!hasBackedOff && clock.getAsLong() - halfCountedAt >= LIMIT / 2 * RARE_CALL_NANOS) {
      reset();
      return false;
    }
    hasBackedOff = true;
    return true;
  }

  boolean isBackedOff() {
    return count > LIMIT;
  }

  /** Lets a few more calls pass before the next back-off. */
  void probe() {
    count = LIMIT - PROBED;
  }

  void reset() {
    count = 0;
  }
}
