package dev.updraft.dispatch;

import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopWeight;
import org.jspecify.annotations.Nullable;

/**
 * How much time one loop takes, and so how much of the agent's attention it is worth. Times are
 * nanoseconds. Updates race, which at worst costs one look more or less.
 */
final class Hotness {

  /**
   * A loop is analysed when it has run for the first time, and is foreseen to reach the second and
   * its {@link BreakEven} beyond that.
   */
  private static final double WARM = 15_000_000;

  private static final double HOT = 50_000_000;

  /** Attempts that end in the original loop may take one part in so many of the loop's own time. */
  private static final int ATTEMPT_SHARE = 50;

  /** After so many refused entries in a row, the loop backs off. */
  private static final int MOST_REFUSALS = 8;

  /** After so many short entries in a row, it backs off even while its region has device data. */
  private static final int MOST_SHORT_ENTRIES = 64;

  /** In a region that is bound for the device, a loop is analysed when it has run for so long. */
  private static final double NOTICEABLE = 1_000_000;

  /** After an analysis, HotSpot may take so long to compile the loop's method again. */
  private static final double RECOMPILING = 1_500_000_000;

  /** The original loop may be interpreted until it has run for so long, and been compiled. */
  private static final double COLD = 100_000_000;

  /** What compiled code on the Vector API may well take for a unit of work. */
  private static final double COMPILED_VECTOR_RATE = 0.03;

  /** The time that all the loops of one method have taken. */
  static final class OfMethod {
    private double spent;
    private double restored;
  }

  final EntryTimes entries;
  final StepTimes steps = new StepTimes();

  private final LoopWeight weight;
  private final BreakEven breakEven;
  private final OfMethod method;
  private double spent;
  private double timed;
  private double restored;
  private double wasted;
  private double lastWaste;
  private @Nullable MonitorFuture<?> awaited;

  private double timedAtWaste;

  private double timedAtAnalysis = Double.NEGATIVE_INFINITY;
  private double timedAtPlacement = Double.NaN;
  private long entered;
  private long enteredAtPlacement;
  private long firstPlaced = Long.MAX_VALUE;
  private int refusals;
  private int shortEntries;
  private long backOffSpan;
  private long backOffSpanWithDeviceData;

  Hotness(LoopWeight weight, BreakEven breakEven, OfMethod method) {
    this.weight = weight;
    this.entries = new EntryTimes(weight.flat());
    this.breakEven = breakEven;
    this.method = method;
  }

  /** Counts time that the original loop took. */
  void addTimed(double nanos) {
    timed += nanos;
    add(nanos);
  }

  /** Counts time that the original loop took, or would have taken. */
  void add(double nanos) {
    if (nanos > 0) {
      spent += nanos;
      method.spent += nanos;
    }
  }

  double spent() {
    return spent;
  }

  /** Whether one entry has had all the loop's time so far. */
  boolean hasRunOnlyIn(EntryTimer entry) {
    return spent <= entry.totalNanos();
  }

  double spentInThisRun() {
    return spent - restored;
  }

  double timed() {
    return timed;
  }

  /** Starts from the total time of an earlier run, and from one of its entries. */
  void restore(double total, double inOriginal, long span, double nanos) {
    timed = inOriginal;
    restored = total;
    method.restored += total;
    add(total);
    entries.foresee(span, nanos);
  }

  /** Notes the time of a whole entry of the original loop. */
  void measured(long span, double nanos) {
    entries.measured(span, nanos);
    if (nanos < weight.shortestEntryNanos()) {
      backOff(span, ++shortEntries >= MOST_SHORT_ENTRIES);
    }
  }

  /**
   * Whether the loop is worth an analysis.
   *
   * @param foreseen the time that it will probably still take, or NaN
   * @param fruitless the time that the JVM has spent on analyses of loops that stayed
   * @param own the time of the running entry so far
   */
  boolean deservesAnalysis(double foreseen, double fruitless, double own) {
    // Until a large method has been compiled, its loops seem far longer than they are.
    boolean isSettled = spent >= WARM + breakEven.forForecast(weight);
    return spent >= WARM
        && method.spent >= WARM + breakEven.forWarmUp(weight, isInLongSeries())
        && mayRepayAnalysis(isSettled ? foreseen : 0, fruitless, own);
  }

  /**
   * Whether it is also worth an analysis whose cores are taken from so many threads that run it.
   */
  boolean repaysBusyCores(double foreseen, int threads) {
    double future = Double.isNaN(foreseen) ? 0 : foreseen;
    return spent / threads + future >= breakEven.onBusyCores();
  }

  /** The least that the whole process will probably take, as far as this loop tells. */
  double lengthOfProcess(double uptime, double foreseen) {
    return Math.max(uptime + (Double.isNaN(foreseen) ? 0 : foreseen), restored);
  }

  /** As {@link #deservesAnalysis}, if the forecast can be believed already. */
  boolean mayRepayAnalysis(double foreseen, double fruitless, double own) {
    // What an earlier run took is a forecast for this one.
    double future = Double.isNaN(foreseen) ? 0 : foreseen;
    double ignored = breakEven.ignoredOf(Math.max(own, steps.partOf(spent)));
    return breakEven.counted(spentInThisRun() - ignored, future + restored)
            >= HOT + breakEven.forAnalysis(weight) + fruitless / 2
        && breakEven.counted(method.spent - method.restored - ignored, future + method.restored)
            >= breakEven.forMethod(weight, isInLongSeries());
  }

  /**
   * Whether the running series of time steps will outlast the recompilation of the loop's method.
   * The loops of a large method need seconds to reach threads, so a late start would gain nothing.
   */
  private boolean isInLongSeries() {
    double left = steps.mostTimeLeft(spent);
    return Double.isFinite(left) && left >= weight.recompileNanos();
  }

  /**
   * Whether the loop is worth an analysis for the sake of other loops, whose data it would bring
   * home from the device.
   */
  boolean isNoticeable(double fruitless) {
    return spent >= NOTICEABLE + fruitless / ATTEMPT_SHARE;
  }

  void analysisStarted() {
    breakEven.analysisStarted();
    timedAtAnalysis = timed;
  }

  /**
   * The time that an entry takes in compiled code, given what the latest ones took. A look at a
   * loop makes HotSpot drop that code, so for a while the fastest earlier entry tells more.
   *
   * @param fastest 0 if it is not known
   * @param slowest the most that is believed
   */
  double whenCompiled(double lately, double fastest, double slowest) {
    boolean isRecompiling = timed < timedAtAnalysis + RECOMPILING && fastest > 0;
    return Math.min(isRecompiling ? Math.min(lately, fastest) : lately, slowest);
  }

  /**
   * Limits the time of a loop on the Vector API until it has run for long enough to be compiled.
   */
  double withVectors(double original, double work) {
    return timed < RECOMPILING ? Math.min(original, COMPILED_VECTOR_RATE * work) : original;
  }

  /** Whether the original loop, on so many threads at once, may still be interpreted. */
  boolean isCold(int threads) {
    return timed / threads < COLD + weight.recompileNanos();
  }

  /** Counts an entry that is timed. */
  void entered(LoopEntry entry, long now) {
    entered++;
    steps.entered(entry.outerStep(), entries.fastest(entry.span()), spent, now);
  }

  /**
   * About how many entries of this length all its time stands for, and at least 1. The time that
   * the interpreter took does not make them more than there were.
   */
  double entriesSoFar(double original) {
    return atLeastOne(
        Math.min(spentInThisRun() / original, (double) entered) + restored / original);
  }

  /** As {@link #entriesSoFar}, for the original loop's time since the last call. */
  double entriesSincePlacement(double original) {
    double since =
        Math.min((timed - timedAtPlacement) / original, (double) (entered - enteredAtPlacement));
    timedAtPlacement = timed;
    enteredAtPlacement = entered;
    return atLeastOne(since);
  }

  /** Notes that a place has been chosen for the latest entry. */
  void placed() {
    firstPlaced = Math.min(firstPlaced, entered);
  }

  /** Whether a place has been chosen for an entry before the latest. */
  boolean wasPlacedBefore() {
    return firstPlaced < entered;
  }

  private static double atLeastOne(double count) {
    return count > 1 && Double.isFinite(count) ? count : 1;
  }

  /**
   * Whether an attempt is affordable: the earlier ones have cost little, this entry is long, or
   * what the last one lacked has come.
   */
  boolean deservesAttempt(double remaining) {
    MonitorFuture<?> lacked = awaited;
    return (lacked != null && lacked.isDone())
        || wasted <= spent / ATTEMPT_SHARE
        || remaining > ATTEMPT_SHARE * lastWaste;
  }

  /**
   * An attempt took so long, and then the original loop ran after all.
   *
   * @param lacked the plan or the code that was not ready, if that was the reason
   */
  void wasted(double nanos, @Nullable MonitorFuture<?> lacked) {
    awaited = lacked == null || lacked.isDone() ? null : lacked;
    wasted += nanos;
    lastWaste = nanos;
    timedAtWaste = timed;
  }

  /** Whether the original loop has run for far longer than the last attempt in vain took. */
  boolean hasRepaidLastAttempt() {
    return timed - timedAtWaste > ATTEMPT_SHARE / 2.0 * lastWaste;
  }

  /** The proof, or the verdict, went against an entry. */
  void refused(long span) {
    if (++refusals >= MOST_REFUSALS) {
      backOff(span, true);
    }
  }

  /** An entry would be worth the agent's time only if its region had data on the device. */
  void needsDeviceData(long span) {
    backOff(span, false);
  }

  void offloaded() {
    awaited = null;
    refusals = 0;
    shortEntries = 0;
  }

  /**
   * Entries with a smaller span are passed over until {@link #reconsider}. Even a short entry may
   * run best on the device if its data is there, so that case has a span of its own.
   */
  long backOffSpan(boolean hasDeviceData) {
    return hasDeviceData ? backOffSpanWithDeviceData : backOffSpan;
  }

  void reconsider() {
    shortEntries = 0;
    backOffSpan = 0;
    backOffSpanWithDeviceData = 0;
  }

  private void backOff(long span, boolean evenWithDeviceData) {
    long longer = span == Gate.UNKNOWN_SPAN ? Gate.NEVER : span + span / 4 + 1;
    backOffSpan = Math.max(backOffSpan, longer);
    if (evenWithDeviceData) {
      backOffSpanWithDeviceData = Math.max(backOffSpanWithDeviceData, longer);
    }
  }
}
