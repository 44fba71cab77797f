package dev.updraft.dispatch;

import dev.updraft.weaving.gate.OuterStep;
import org.jspecify.annotations.Nullable;

/**
 * What a loop takes in each {@link OuterStep}, however often and with whatever spans a step enters
 * it. Times are nanoseconds. Updates race, which at worst moves an analysis.
 */
final class StepTimes {
  /** For so long, the JIT and the agent's first launches can make any step many times too long. */
  private static final long UNSTEADY = 2_000_000_000;

  private @Nullable OuterStep current;
  private double spentBefore;
  private double inCurrent;
  private double perStep;
  private long seriesStart;
  private long stepStart;
  private double wholeStep = Double.POSITIVE_INFINITY;

  /**
   * Counts an entry of the loop.
   *
   * @param compiled what the entry takes in compiled code, or 0 if that is not known
   * @param spent the loop's whole time so far
   */
  void entered(@Nullable OuterStep step, double compiled, double spent, long now) {
    OuterStep last = current;
    current = step;
    if (step == null || last == null || step.entry() != last.entry()) {
      spentBefore = spent;
      inCurrent = 0;
      perStep = 0;
      wholeStep = Double.POSITIVE_INFINITY;
      seriesStart = now;
      stepStart = now;
    } else if (step.number() > last.number()) {
      double steps = (double) (step.number() - last.number());
      perStep = inCurrent / steps;
      double latest = (double) (now - stepStart) / steps;
      wholeStep = now - seriesStart < UNSTEADY ? Math.min(wholeStep, latest) : latest;
      stepStart = now;
      inCurrent = 0;
    }
    inCurrent += compiled;
  }

  /** The time that the loop will probably take in the steps after this one. */
  double later() {
    OuterStep step = current;
    return step == null ? 0 : perStep * (double) step.left();
  }

  /**
   * How long the program will at most go on to enter the loop. That is infinite unless the running
   * series of steps has had most of the loop's time, so that nothing suggests another.
   */
  double mostTimeLeft(double spent) {
    OuterStep step = current;
    return step != null && partOf(spent) > 2 * spentBefore
        ? wholeStep * (double) (1 + step.mostLeft())
        : Double.POSITIVE_INFINITY;
  }

  /** The part of the loop's whole time that it has taken in the running series of steps. */
  double partOf(double spent) {
    return current == null ? 0 : spent - spentBefore;
  }
}
