package dev.updraft.dispatch;

/**
 * The time that the JDK has taken over the program's parallel streams, which use all cores. Times
 * are nanoseconds. Updates race, which at worst moves an analysis.
 */
final class ParallelStreams {
  /** From one part in so many of the time on, work in the background holds the streams up. */
  private static final int NOTICEABLE_SHARE = 3;

  /** Forking and joining are a small part of a stream that takes longer than this. */
  private static final long LONG_STREAM = 100_000;

  private long timedCount;
  private long timedNanos;
  private long total;
  private long firstStart;
  private boolean mayBePassedOver;
  private long passedOverUntil;

  /** Counts a stream that has just ended. */
  void timed(long nanos, long now) {
    timedCount++;
    timedNanos += nanos;
    ran(nanos, now);
  }

  /** Whether they are so long on average that the agent's threads could do no better. */
  boolean areLong() {
    return timedNanos > LONG_STREAM * timedCount;
  }

  /** Counts time that streams have probably taken up to now. */
  void ran(long nanos, long now) {
    if (total == 0) {
      firstStart = now - nanos;
    }
    total += nanos;
  }

  /** The streams before this time probably belong to an entry that is not being watched. */
  void passOverUntil(long end) {
    passedOverUntil = end;
    mayBePassedOver = true;
  }

  boolean arePassedOver(Clock clock) {
    return mayBePassedOver && clock.now() - passedOverUntil < 0;
  }

  long totalNanos() {
    return total;
  }

  /** The share of the time since the first of them began in which none has run. */
  double serialShare(long now) {
    return total == 0 ? 1 : Math.max(0, 1 - (double) total / (double) (now - firstStart));
  }

  /** Whether they have taken a good part of the time since the first of them began. */
  boolean keepCoresBusy(long now) {
    return total > 0 && NOTICEABLE_SHARE * total >= now - firstStart;
  }
}
