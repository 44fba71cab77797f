package dev.updraft.weaving.gate;

import org.jspecify.annotations.Nullable;

/**
 * One execution of a loop, from its first iteration to its exit, on one thread. Its gate is visited
 * before the first iteration, and may ask for further visits in order to take over the iterations
 * that are left.
 */
public final class LoopEntry {
  private final RegionRun region;
  private final boolean canRevisit;
  private final NestState enclosing;
  private double laterEntries;
  private @Nullable OuterStep outerStep;
  private long span;
  private long iterations;
  private long revisitAfter;

  private boolean hasStandIns;
  private boolean isTooShort;
  private boolean isPassedOver;
  private boolean hasLongRest;
  private boolean wantsRealValues;
  private @Nullable Object attachment;

  /**
   * Starts an entry.
   *
   * @param canRevisit whether the loop polls between its iterations
   * @param enclosing the state of the loops around this one
   */
  public LoopEntry(RegionRun region, boolean canRevisit, NestState enclosing) {
    this.region = region;
    this.canRevisit = canRevisit;
    this.enclosing = enclosing;
  }

  /** Starts a visit, and withdraws what the gate asked for at the last one. */
  public void visit(long spanLeft) {
    span = spanLeft;
    iterations += revisitAfter;
    revisitAfter = 0;
    isTooShort = false;
  }

  public RegionRun region() {
    return region;
  }

  public boolean canRevisit() {
    return canRevisit;
  }

  public NestState enclosing() {
    return enclosing;
  }

  /** How often the loops around this one will probably enter it again. */
  public double laterEntries() {
    return laterEntries;
  }

  public void expectLaterEntries(double count) {
    laterEntries = count;
  }

  /** It is null if no loop around this one has a known end. */
  public @Nullable OuterStep outerStep() {
    return outerStep;
  }

  public void setOuterStep(OuterStep step) {
    outerStep = step;
  }

  /** The span at this visit, as {@link Gate#wants} defines it. */
  public long span() {
    return span;
  }

  /** How many iterations the original loop has run before this visit. */
  public long iterations() {
    return iterations;
  }

  /**
   * Asks for another visit after {@code count} iterations. It is ignored if the loop does not poll.
   */
  public void revisitAfter(long count) {
    revisitAfter = canRevisit ? count : 0;
  }

  /** The iterations until the next visit, or 0 if there is none. */
  public long revisitAfter() {
    return revisitAfter;
  }

  /**
   * Whether some arrays of this visit are placeholders for the program's small arrays. The loop may
   * be analysed with them, but must not be run on them.
   */
  public boolean hasStandIns() {
    return hasStandIns;
  }

  public void setHasStandIns(boolean withStandIns) {
    hasStandIns = withStandIns;
  }

  /** Asks that later visits pass the program's own arrays instead of placeholders. */
  public void askForRealValues() {
    wantsRealValues = true;
  }

  public boolean wantsRealValues() {
    return wantsRealValues;
  }

  /** Whether it will be over before its loop, or any within that, is worth an analysis. */
  public boolean isTooShort() {
    return isTooShort;
  }

  public void setTooShort(boolean tooShort) {
    isTooShort = tooShort;
  }

  /** Whether it is to run without a context, so that its calls and streams have no hooks. */
  public boolean isPassedOver() {
    return isPassedOver;
  }

  public void passOver() {
    isPassedOver = true;
  }

  /** Notes that it is no longer timed, and that its rest will take much longer than a compile. */
  public void markLongRest() {
    hasLongRest = true;
  }

  public boolean hasLongRest() {
    return hasLongRest;
  }

  /** What the gate keeps from one visit to the next, and until the loop ends. */
  public @Nullable Object attachment() {
    return attachment;
  }

  public void attach(@Nullable Object state) {
    attachment = state;
  }
}
