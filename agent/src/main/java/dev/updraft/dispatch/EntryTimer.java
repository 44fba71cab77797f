package dev.updraft.dispatch;

import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopWeight;
import org.jspecify.annotations.Nullable;

/**
 * Times the original loop through one entry, and foresees from its visits how long the rest will
 * take.
 */
final class EntryTimer {
  /** The time between two visits. */
  private static final double INTERVAL_NANOS = 2_000_000;

  /**
   * A poll slows down iterations that are shorter than this, so it is kept only in a very long
   * entry.
   */
  private static final double LIGHT_ITERATION_NANOS = 50;

  /**
   * The hooks of a loop's calls and inner loops slow down iterations that are shorter than this.
   */
  private static final double HOOKED_ITERATION_NANOS = 500;

  private static final double VERY_LONG_NANOS = 300_000_000;
  private static final double COMPILED_NANOS = 1_500_000_000;

  /** With less than this to go, the next entry comes as soon as another visit would be of use. */
  private static final double SHORT_NANOS = 20_000_000;

  /**
   * Iterations that take so many times their mean are growing. Those of a triangle take twice it.
   */
  private static final double GROWTH = 1.5;

  final long firstSpan;

  /**
   * The region's entries that had been taken care of as this began. Later ones are inner loops'.
   */
  long earlierCovered;

  /** The {@link ParallelStreams#totalNanos} at its latest visit. */
  long earlierInStreams;

  boolean attempted;

  /** What the entry is waiting for, before which another attempt would be in vain. */
  @Nullable MonitorFuture<?> awaited;

  /**
   * Whether later visits are worth an attempt although nothing is awaited, as in a loop that runs
   * in slices.
   */
  boolean staysOpen;

  /** Where the entry's time is to be recorded, if it is the measure of its plan's work. */
  LoopTimes.@Nullable Size sample;

  double sampleWork;

  private boolean skipped;
  private boolean wasSliced;
  private long resumed;
  private long span;
  private long iterations;
  private long stride = 1;
  private double totalNanos;
  private double nanosBeforeLatest;
  private double slowdown = 1;
  private double iterationNanos = Double.NaN;
  private double remainingNanos;

  /** {@code expectedNanos} is NaN if no entry of the loop has been timed. */
  EntryTimer(long span, double expectedNanos, long now) {
    this.firstSpan = span;
    this.span = span;
    this.remainingNanos = expectedNanos;
    this.resumed = now;
  }

  /** Ends the time of some iterations, and returns it. */
  long pause(long now) {
    totalNanos += now - resumed;
    return now - resumed;
  }

  /** The original loop goes on, after the agent has taken some time of its own. */
  void resume(long now) {
    resumed = now;
  }

  /** As {@link #resume}, where launches may have run some iterations, and the rest is to follow. */
  void resumeAfterSlices(long now) {
    resumed = now;
    attempted = false;
    skipped = true;
    wasSliced = true;
  }

  /** Whether launches have run some of its iterations, so that its time is not the whole loop's. */
  boolean wasSliced() {
    return wasSliced;
  }

  /** Takes in a later visit, which came after iterations that took so long. */
  void advance(LoopEntry entry, long nanos) {
    long done = span - entry.span();
    if (skipped && !Double.isNaN(remainingNanos)) {
      remainingNanos *= (double) entry.span() / (double) Math.max(1, span);
    } else {
      remainingNanos = done > 0 ? (double) nanos * entry.span() / done : totalNanos;
    }
    skipped = false;
    nanosBeforeLatest = totalNanos - (double) nanos;
    double earlierIteration = iterationNanos;
    iterationNanos = Math.max(1.0, (double) nanos / Math.max(1, entry.iterations() - iterations));
    slowdown = iterationNanos > earlierIteration ? iterationNanos / earlierIteration : 1;
    stride = (long) Math.max(1, Math.min(4.0 * stride, INTERVAL_NANOS / iterationNanos));
    span = entry.span();
    iterations = entry.iterations();
  }

  /**
   * Takes a better count of the iterations that this thread still has to run than its span gives.
   */
  void expectIterations(double count) {
    if (!Double.isNaN(iterationNanos)) {
      remainingNanos = iterationNanos * count;
    }
  }

  /** The share of the entry's span that was left at its latest visit. */
  double shareLeft(LoopEntry entry) {
    return (double) entry.span() / (double) Math.max(1, firstSpan);
  }

  /** NaN if nothing is known yet. */
  double remainingNanos() {
    return remainingNanos;
  }

  /**
   * The same at the faster rate of the last two, since a single one may hold a pause. Iterations
   * that have grown well beyond their mean, as those of a triangle do, are taken to go on growing.
   */
  double steadyRemainingNanos() {
    double rest = remainingNanos / slowdown;
    boolean grows = iterationNanos / slowdown >= GROWTH * totalNanos / Math.max(1, iterations);
    return grows && span < firstSpan ? Math.min(2 * rest, remainingNanosOfTriangle()) : rest;
  }

  /** The same if each iteration takes time in proportion to its number. */
  double remainingNanosOfTriangle() {
    double done = (double) (firstSpan - span) / (double) Math.max(1, firstSpan);
    return remainingNanos / slowdown * (1 + done) / (2 * done);
  }

  /** Whether the iterations on which the forecast rests came after the entry had run so long. */
  boolean foreseesAfter(double nanos) {
    return iterations > 0 && nanosBeforeLatest >= nanos;
  }

  /** Whether its iterations are known to be so short that polls and hooks slow them down. */
  boolean isLight() {
    return iterations > 0
        ? iterationNanos < HOOKED_ITERATION_NANOS
        : span != Gate.UNKNOWN_SPAN && remainingNanos < HOOKED_ITERATION_NANOS * span;
  }

  boolean isLong() {
    return remainingNanos >= SHORT_NANOS;
  }

  /** Whether its own iterations foretell that it is worth compiling its method again. */
  boolean outlastsCompile(LoopEntry entry, LoopWeight weight) {
    return entry.iterations() > 0 && remainingNanos >= 2 * weight.recompileNanos() + SHORT_NANOS;
  }

  /** Whether it has been timed for long enough to tell what the rest will take at most. */
  boolean isSettled() {
    return totalNanos >= SHORT_NANOS;
  }

  /** Whether it has run for so long that HotSpot must have compiled it. */
  boolean hasOutlastedJit() {
    return totalNanos >= COMPILED_NANOS;
  }

  /** Of the original loop's iterations so far. */
  double totalNanos() {
    return totalNanos;
  }

  /** The iterations until the next visit, or 0 if the entry is not worth another. */
  long nextVisit() {
    boolean known = iterations == 0 || span != Gate.UNKNOWN_SPAN || totalNanos > SHORT_NANOS;
    double least = iterationNanos < LIGHT_ITERATION_NANOS ? VERY_LONG_NANOS : SHORT_NANOS;
    return known && remainingNanos < least ? 0 : stride;
  }
}
