package dev.updraft.weaving.hooks;

/**
 * Times a method that a long stream calls for each element. Such a method is the body of a loop, so
 * its callees are woven only if its calls are long. Weaving a short callee would only keep the JIT
 * from inlining it. Threads race on the total, which only affects speed.
 */
final class ElementTimes {
  /** In a shorter stream, the calls that are timed would be a large part of the work. */
  static final int FEWEST_ELEMENTS = 256;

  private static final long LONG_CALL_NANOS = 100_000;
  private static final long WORTH_A_CALLEE_NANOS = 10_000_000;

  private long longNanos;
  private boolean areLong;

  boolean areLong() {
    return areLong;
  }

  /** The first calls are long only because they are interpreted, so a short one resets the total. */
  void timed(long nanos) {
    // A single long call may be a pause of the garbage collector, so a second must confirm it.
    areLong |= longNanos > 0 && nanos >= LONG_CALL_NANOS && longNanos + nanos > WORTH_A_CALLEE_NANOS;
    longNanos = nanos < LONG_CALL_NANOS ? 0 : longNanos + nanos;
  }
}
