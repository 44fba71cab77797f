package dev.updraft.residency.overlap;

/**
 * How long one site's launches take for each byte, with and without overlap. Where the host's
 * memory is slower than the bus, overlap only adds work, and only a measurement can tell.
 */
final class OverlapTimes {
  /** Overlap is given up only if it is slower by more than the noise of a measurement. */
  private static final double TOLERANCE = 1.05;

  /**
   * The last two times of one way. The lesser counts, so that one disturbed launch decides nothing.
   */
  private static final class Samples {
    private double latest = Double.POSITIVE_INFINITY;
    private double earlier = Double.POSITIVE_INFINITY;

    void add(double time) {
      earlier = latest;
      latest = time;
    }

    double best() {
      return Math.min(latest, earlier);
    }
  }

  private final Samples plain = new Samples();
  private final Samples overlapped = new Samples();
  private long overlaps;
  private long bytes;
  private long nanos;
  private long lapStart;
  private boolean isOverlapped;

  /** Ends the launch that is being timed, and starts one that moves so many bytes, or 0. */
  synchronized void start(long moved) {
    if (bytes > 0 && nanos > 0) {
      (isOverlapped ? overlapped : plain).add((double) nanos / bytes);
      overlaps += isOverlapped ? 1 : 0;
    }
    bytes = moved;
    nanos = 0;
    isOverlapped = false;
  }

  /** As {@link #start}, where a launch is taken to last until the next one starts. */
  synchronized void lap(long now, long moved) {
    nanos = now - lapStart;
    lapStart = now;
    start(moved);
  }

  synchronized void add(long more, boolean withOverlap) {
    nanos += more;
    isOverlapped |= withOverlap;
  }

  /**
   * Tries overlap twice, since the first time is cold, and the plain way once. Then the faster
   * wins.
   */
  synchronized boolean favoursOverlap() {
    if (overlaps == 1) {
      return Double.isFinite(plain.best());
    }
    return overlaps == 0 || overlapped.best() < TOLERANCE * plain.best();
  }
}
