package dev.updraft.dispatch;

import dev.updraft.weaving.gate.LoopWeight;

/**
 * How long a loop must run to repay the agent's work on it. That work is done in the background,
 * but the analysis and the JIT's two compilers are three busy threads. With cores to spare they
 * cost the program next to nothing. On two cores they take time from it, and a second thread can
 * win back only half of the loop's time. Times are nanoseconds.
 */
final class BreakEven {
  /** An analysis costs a program that uses all cores about a twentieth of this. */
  static final double SHORTEST_BUSY_PROCESS = 6_000_000_000.0;

  /** The time from a first analysis, whose code is still cold, to a gain on threads. */
  static final double FIRST_OFFLOAD = 700_000_000;

  /** What the program loses on two cores to the first analysis, whose code is not yet loaded. */
  private static final double FIRST_ANALYSIS = 1_000_000_000;

  private static final double FIRST_ON_BUSY_CORES = 1_000_000_000;
  private static final double LATER_ANALYSIS = 500_000_000;
  private static final double LATER_ON_BUSY_CORES = 300_000_000;
  private static final double ANALYSIS_PER_OPERATION = 300_000;

  /** What it loses while the JIT works on one statement of the code for threads. */
  private static final double COMPILING_PER_STATEMENT = 1_500_000;

  /**
   * A forecast can be believed once HotSpot has compiled the loop. That takes this time, in which
   * it works off its queue, and that of compiling the loop's method.
   */
  private static final double SETTLING = 200_000_000;

  /** The share of a method's recompilation that is lost even with idle cores. */
  private static final double RECOMPILING_ALONE = 0.3;

  /** The most that a recompilation loses with idle cores in a long series of time steps. */
  private static final double MOST_LOST_IN_SERIES = 300_000_000;

  /** The share of a loop's time that a device is expected to save. */
  private static final double SAVED_BY_DEVICE = 0.9;

  /** The share of its time so far that a loop may risk on an analysis that gains nothing. */
  private static final double RISKED = 0.2;

  /** The {@link #contention} of eight cores. */
  private static final double SPARE_CORES = 0.125;

  /** From so many instructions on, a callee is woven only on more than two cores. */
  private static final int VERY_LARGE = 1100;

  /** The share of the loss on two cores that remains on this machine. */
  private final double contention;

  private final double saved;
  private final double weightOfPast;
  private volatile boolean analysed;

  private BreakEven(double contention, double saved, double weightOfPast) {
    this.weightOfPast = weightOfPast;
    this.contention = contention;
    this.saved = saved;
  }

  static BreakEven of(int cores, boolean mayHaveDevice) {
    double contention = Math.min(1, Math.pow(2.0 / cores, 1.5));
    if (mayHaveDevice) {
      return new BreakEven(contention, SAVED_BY_DEVICE, 1);
    }
    double saved = Math.max(0.1, 0.9 - 1.0 / cores);
    return new BreakEven(contention, saved, 1 - contention * Math.max(0, 1 - RISKED / saved));
  }

  /** For a machine on which background work costs the program nothing. */
  static BreakEven none() {
    return new BreakEven(0, 1, 1);
  }

  /** Whether an analysis in vain costs the program next to nothing. */
  boolean hasCoresToSpare() {
    return contention <= SPARE_CORES;
  }

  /**
   * Whether a method of this size is worth its gates where there is no GPU. HotSpot is slower to
   * compile a woven method, and must do so again for each loop that is analysed. For a very large
   * one, a second core does not win that back within a minute.
   */
  boolean repaysWeaving(int instructions) {
    return hasSeveralHelpers() || instructions < VERY_LARGE;
  }

  /** Whether there are more than two cores, so that threads can more than halve a loop's time. */
  boolean hasSeveralHelpers() {
    return contention < 1;
  }

  /** How long a loop is watched beyond its warm-up, where a wrong forecast would be costly. */
  double forForecast(LoopWeight weight) {
    return contention * (SETTLING + weight.recompileNanos());
  }

  /**
   * How long the loops of a method run before any is analysed, so that HotSpot has compiled it.
   *
   * @param isInLongSeries as for {@link #forMethod}
   */
  double forWarmUp(LoopWeight weight, boolean isInLongSeries) {
    double usual = weight.recompileNanos() / 8;
    return isInLongSeries ? Math.min(usual, forForecast(weight)) : usual;
  }

  /** What compiling a loop's method adds to the {@link JitBacklog}. */
  double forCompiling(LoopWeight weight) {
    return contention * weight.recompileNanos();
  }

  /**
   * The time that counts towards a break-even. The past only suggests that there is more to come.
   * Where there is little to win and much to lose, it counts for less than what is foreseen.
   */
  double counted(double spent, double foreseen) {
    return weightOfPast * spent + foreseen;
  }

  /**
   * The part of the time of a running entry, or of a running series of steps, that does not count.
   * Its rest is foreseen, and one that has been long is little sign of further ones.
   */
  double ignoredOf(double own) {
    return contention * own;
  }

  /** The {@link #counted} time of a loop that repays its analysis. */
  double forAnalysis(LoopWeight weight) {
    double fixed = analysed ? LATER_ANALYSIS : FIRST_ANALYSIS;
    return contention * (fixed + ANALYSIS_PER_OPERATION * weight.operations()) / saved;
  }

  /**
   * The same where the program keeps all cores busy. Its threads then also share the code that
   * HotSpot profiles anew, which slows them all down.
   */
  double onBusyCores() {
    return analysed ? LATER_ON_BUSY_CORES : FIRST_ON_BUSY_CORES;
  }

  /**
   * The time of all the loops of a method that repays its recompilation, which they share.
   *
   * @param isInLongSeries whether the time steps around them will outlast that recompilation
   */
  double forMethod(LoopWeight weight, boolean isInLongSeries) {
    double alone = RECOMPILING_ALONE * weight.recompileNanos();
    return (isInLongSeries ? Math.min(alone, MOST_LOST_IN_SERIES) : alone)
        + weight.recompileNanos() * contention / saved;
  }

  /** The {@link #counted} time of a nest that repays the gates of its inner loops. */
  double forInnerGates(LoopWeight weight) {
    double least = analysed || contention == 0 ? 0 : FIRST_OFFLOAD;
    return Math.max(least, Math.max(forAnalysis(weight), forMethod(weight, false)));
  }

  /** The saving that repays the first runs of code for threads with so many statements. */
  double forThreadCode(int statements) {
    return contention * COMPILING_PER_STATEMENT * statements;
  }

  boolean hasAnalysed() {
    return analysed;
  }

  /** An analysis has been asked for, so the next ones find its code loaded. */
  void analysisStarted() {
    analysed = true;
  }
}
