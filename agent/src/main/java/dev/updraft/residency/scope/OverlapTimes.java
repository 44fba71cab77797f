package dev.updraft.residency.scope;

/**
 * How long one site's large launches take until their results are home, with and without overlap.
 * Where the host's memory is slower than the bus, overlap only adds work, and only a clock can
 * tell.
 */
final class OverlapTimes {
  private double plain = Double.POSITIVE_INFINITY;
  private double overlapped = Double.POSITIVE_INFINITY;
  private int overlaps;

  private long bytes;
  private long nanos;
  private boolean isOverlapped;

  /** Ends the launch that is being timed, and starts one that moves so many bytes, or 0. */
  synchronized void start(long moved) {
    if (bytes > 0 && nanos > 0 && isOverlapped) {
      overlapped = Math.min(overlapped, (double) nanos / bytes);
      overlaps++;
    } else if (bytes > 0 && nanos > 0) {
      plain = Math.min(plain, (double) nanos / bytes);
    }
    bytes = moved;
    nanos = 0;
    isOverlapped = false;
  }

  synchronized void add(long more, boolean withOverlap) {
    nanos += more;
    isOverlapped |= withOverlap;
  }

  /** Tries overlap twice, since the first time is cold, and the plain way in between. */
  synchronized boolean favoursOverlap() {
    if (overlaps == 1) {
      return Double.isFinite(plain);
    }
    return overlaps == 0 || overlapped < plain;
  }
}
