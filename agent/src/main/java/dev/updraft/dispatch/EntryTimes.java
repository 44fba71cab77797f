package dev.updraft.dispatch;

import dev.updraft.weaving.gate.Gate;
import java.util.Arrays;

/**
 * How long the entries of an original loop take, by their spans. The inner loops of a nest may grow
 * with the outer one, as on the levels of a multigrid solver, so a nest's time for one span says
 * nothing of a span twice as long. Times are nanoseconds.
 */
final class EntryTimes {
  private final boolean isFlat;

  // Times for one unit of the span, by the number of bits of the span.
  private final double[] latest = new double[Long.SIZE + 1];
  private final double[] fastest = new double[Long.SIZE + 1];

  private long lastSpan;

  EntryTimes(boolean isFlat) {
    this.isFlat = isFlat;
    Arrays.fill(latest, Double.NaN);
  }

  long lastSpan() {
    return lastSpan;
  }

  /** Takes the time that the first iterations of an entry suggest for all of it. */
  void foresee(long span, double nanos) {
    if (Double.isNaN(expected(span)) || span == lastSpan) {
      latest[index(span)] = nanos / length(span);
      lastSpan = span;
    }
  }

  /** Notes the time of a whole entry. */
  void measured(long span, double nanos) {
    // A slower entry may only show that the method is being compiled again.
    double expected = expected(span);
    latest[index(span)] = (nanos > expected ? 0.8 * expected + 0.2 * nanos : nanos) / length(span);
    if (fastest(span) == 0 || nanos < fastest(span)) {
      fastest[index(span)] = nanos / length(span);
    }
    lastSpan = span;
  }

  /** How long an entry will probably take; NaN until one like it has been timed. */
  double expected(long span) {
    return latest[index(span)] * length(span);
  }

  /** The time of an entry at the best rate so far, or 0 until one like it has ended. */
  double fastest(long span) {
    return fastest[index(span)] * length(span);
  }

  private int index(long span) {
    return isFlat && span != Gate.UNKNOWN_SPAN ? 0 : Long.SIZE - Long.numberOfLeadingZeros(span);
  }

  private static double length(long span) {
    return span == Gate.UNKNOWN_SPAN ? 1 : (double) Math.max(1, span);
  }
}
