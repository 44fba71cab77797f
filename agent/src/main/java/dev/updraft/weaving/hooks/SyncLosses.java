package dev.updraft.weaving.hooks;

/**
 * What one call without guards has cost by dropping its region's data from the device. Weaving the
 * callee would end that, but rewriting a class costs all the compiled code that depends on it.
 * Times are nanoseconds. Threads race on the fields, which only affects speed.
 */
final class SyncLosses {
  /** About what the program loses until HotSpot has compiled that code again. */
  private static final double REWRITING = 100_000_000;

  /** A wait for the device, and the allocations and first copies that follow it. */
  private static final double PER_SYNC = 200_000;

  /** Most of the data is copied one way, and some of it both ways. */
  private static final double PER_BYTE = 0.06;

  /** Losses of one part in so many of the time could keep the region from gaining at all. */
  private static final int NOTICEABLE_SHARE = 10;

  private double total;
  private long lastAt;
  private boolean areNoticeable;

  /** Counts a call that drops so many bytes. */
  void add(long bytes, long now) {
    double loss = PER_SYNC + PER_BYTE * (double) bytes;
    areNoticeable |= total > 0 && NOTICEABLE_SHARE * loss >= (double) (now - lastAt);
    total += loss;
    lastAt = now;
  }

  boolean repayWeaving() {
    return areNoticeable || total >= REWRITING;
  }
}
