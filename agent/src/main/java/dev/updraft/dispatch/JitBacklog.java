package dev.updraft.dispatch;

/**
 * Estimates until when HotSpot is busy with the methods whose loops have become hot. It compiles
 * them one after the other, and until then a loop that runs or calls any of them seems far longer
 * than it is. Times are nanoseconds. Updates race, which at worst moves an analysis a little.
 */
final class JitBacklog {
  private boolean isEmpty = true;
  private long clearAt;

  /** A method has become hot, and will take so long to compile. */
  void add(double nanos, long now) {
    clearAt = (isClear(now) ? now : clearAt) + (long) nanos;
    isEmpty = false;
  }

  boolean isClear(long now) {
    return isEmpty || now - clearAt >= 0;
  }
}
