package dev.updraft.dispatch;

import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopWeight;

/**
 * How much time one loop takes, and so how much of the agent's attention it is worth. Times are
 * nanoseconds. Updates race, which at worst costs one look more or less.
 */
final class Hotness {

  /**
   * A loop is analysed when it has run for the first time, and with what is left of its entry will
   * reach the second.
   */
  private static final double WARM = 15_000_000;

  private static final double HOT = 50_000_000;

  /** Attempts that end in the original loop may take one part in so many of the loop's own time. */
  private static final int ATTEMPT_SHARE = 50;

  /** After so many refused entries in a row, the loop backs off. */
  private static final int MOST_REFUSALS = 8;

  private final LoopWeight weight;
  private double spent;
  private double restored;
  private double wasted;
  private double lastWaste;
  private double lastNanos = Double.NaN;
  private long lastSpan;
  private int refusals;
  private long backOffSpan;

  Hotness(LoopWeight weight) {
    this.weight = weight;
  }

  /** Counts time that the original loop took, or would have taken. */
  void add(double nanos) {
    if (nanos > 0) {
      spent += nanos;
    }
  }

  double spent() {
    return spent;
  }

  double spentInThisRun() {
    return spent - restored;
  }

  long lastSpan() {
    return lastSpan;
  }

  /** Starts from the total time of an earlier run, and from one of its entries. */
  void restore(double total, long span, double nanos) {
    restored = Math.max(total, HOT + weight.recompileNanos());
    spent = restored;
    lastSpan = span;
    lastNanos = nanos;
  }

  /**
   * Takes the time that the first iterations of an entry suggest for all of it, until an entry has
   * been timed.
   */
  void foresee(long span, double nanos) {
    if (Double.isNaN(lastNanos) || span == lastSpan) {
      lastSpan = span;
      lastNanos = nanos;
    }
  }

  /** Notes the time of a whole entry of the original loop. */
  void measured(long span, double nanos) {
    // A slower entry may only show that the method is being compiled again.
    double expected = expected(span);
    lastNanos = nanos > expected ? 0.8 * expected + 0.2 * nanos : nanos;
    lastSpan = span;
    if (nanos < weight.shortestEntryNanos()) {
      backOff(span);
    }
  }

  /** How long an entry will probably take; NaN until one has been timed. */
  double expected(long span) {
    return span == lastSpan
        ? lastNanos
        : lastNanos * (double) span / (double) Math.max(1, lastSpan);
  }

  /** {@code fruitless} is the time that the JVM has spent on analyses of loops that stayed. */
  boolean deservesAnalysis(double remaining, double fruitless) {
    return spent >= WARM + weight.recompileNanos() / 2
        && spent + (Double.isNaN(remaining) ? 0 : remaining)
            >= HOT + weight.recompileNanos() + fruitless / 2;
  }

  /** Whether an attempt is affordable: the earlier ones have cost little, or this entry is long. */
  boolean deservesAttempt(double remaining) {
    return wasted <= spent / ATTEMPT_SHARE || remaining > ATTEMPT_SHARE * lastWaste;
  }

  /** An attempt took so long, and then the original loop ran after all. */
  void wasted(double nanos) {
    wasted += nanos;
    lastWaste = nanos;
  }

  /** The proof, or the verdict, went against an entry. */
  void refused(long span) {
    if (++refusals >= MOST_REFUSALS) {
      backOff(span);
    }
  }

  void offloaded() {
    refusals = 0;
  }

  /** Entries with a smaller span are passed over until {@link #reconsider}. */
  long backOffSpan() {
    return backOffSpan;
  }

  void reconsider() {
    backOffSpan = 0;
  }

  private void backOff(long span) {
    backOffSpan =
        Math.max(backOffSpan, span == Gate.UNKNOWN_SPAN ? Gate.NEVER : span + span / 4 + 1);
  }
}
