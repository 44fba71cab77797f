package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.Offloader;

/**
 * Finds out whether some calls are long enough for a callee's loops to be offloaded. Weaving a
 * short callee would only keep the JIT from inlining it. Threads race on the fields, which only
 * affects speed.
 */
final class CallTimes {
  private static final long LONG_CALL_NANOS = 100_000;
  private static final long WORTH_A_CALLEE_NANOS = 10_000_000;

  private static final long CONTENDED_WARM_UP_NANOS = 300_000_000;

  /** Fewer long calls may be due to the garbage collector, or to the weaving of other classes. */
  private static final int FEWEST_LONG_CALLS = 4;

  /** Calls are short if so many in a row have taken less than the shortest offload each. */
  private static final int BATCH = 64;

  private static final long SHORT_CALL_NANOS = 25_000;

  private int longCalls;
  private long longNanos;
  private boolean areLong;
  private boolean hadShortBatch;
  private long lastStart;
  private int calls;

  boolean areLong() {
    return areLong;
  }

  /**
   * What long calls or iterations must add up to before the JIT is made to compile them again.
   * Threads that contend for the counters of profiled code make even short ones long for a while.
   */
  static long worthRecompiling(Offloader offloader) {
    int threads = offloader.contendingThreads();
    return threads > 1 ? threads * CONTENDED_WARM_UP_NANOS : WORTH_A_CALLEE_NANOS;
  }

  /**
   * The first calls are long only because they are interpreted, so a short one resets the total.
   */
  void timed(long nanos, Offloader offloader) {
    boolean isLong = nanos >= LONG_CALL_NANOS;
    longCalls = isLong ? longCalls + 1 : 0;
    longNanos = isLong ? longNanos + nanos : 0;
    areLong |= longCalls >= FEWEST_LONG_CALLS && longNanos > worthRecompiling(offloader);
  }

  /** Takes the time since the last call began for the time of that call. */
  void timeSinceLast(Offloader offloader) {
    long now = System.nanoTime();
    timed(now - lastStart, offloader);
    lastStart = now;
  }

  /** Counts a call, and says whether it ends a batch of short ones. */
  boolean endsShortBatch(long now) {
    if (calls++ % BATCH != 0) {
      return false;
    }
    long start = lastStart;
    lastStart = now;
    hadShortBatch = calls > 1 && lastStart - start < BATCH * SHORT_CALL_NANOS;
    return hadShortBatch;
  }

  /** Whether the last batch was short, and the one that has followed it still is. */
  boolean areShort(long now) {
    return hadShortBatch && now - lastStart < BATCH * SHORT_CALL_NANOS;
  }
}
