package dev.updraft.dispatch;

import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.support.HeapBudget;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.LoopOutline;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The verdicts on one loop. They are made on the analysis thread, and checked against each entry.
 */
final class Specialisations {
  /**
   * After this many verdicts, a branch on a number is compiled both ways, so that fewer are needed.
   */
  private static final int MOST_BY_FLAGS = 6;

  private static final int MOST = 32;

  /** An analysis is put off if the heap has no room for this many expressions. */
  private static final int FEWEST_EXPRESSIONS = 1000;

  /** Beyond this many, an analysis leaves half of the free budget to the loops on threads. */
  private static final int USUAL_EXPRESSIONS = 100_000;

  /** Each analysis keeps one core busy itself, and about two more with the JIT's work on it. */
  private static final int CORES_PER_ANALYSIS = 3;

  private final Dispatcher dispatch;
  private final LoopOutline loop;
  private final EnteringThreads callers;
  private volatile List<Specialisation> known = List.of();
  private volatile MonitorFuture<Boolean> latest = MonitorFuture.completedFuture(true);
  private volatile boolean hopeless;
  private volatile boolean needsSlices;

  /** Whether the loop has got a plan for one iteration, and so cannot have one for all. */
  private volatile boolean isPeeled;

  Specialisations(Dispatcher dispatch, LoopOutline loop, EnteringThreads callers) {
    this.callers = callers;
    this.dispatch = dispatch;
    this.loop = loop;
  }

  /** How many analyses the cores and the heap have room for at one time. */
  static int mostAtOnce(int cores) {
    long usualBytes = 2L * USUAL_EXPRESSIONS * PlanCache.BYTES_PER_EXPRESSION;
    return (int)
        Math.max(1, Math.min(cores / CORES_PER_ANALYSIS, HeapBudget.total() / 2 / usualBytes));
  }

  /** Whether no values can get the loop offloaded. */
  boolean isHopeless() {
    return hopeless;
  }

  boolean isEmpty() {
    return known.isEmpty();
  }

  boolean wasAnalysed() {
    return !known.isEmpty() || !latest.isDone();
  }

  /** About what a proof for new sizes takes. */
  long proofNanos() {
    List<Specialisation> all = known;
    return all.isEmpty() ? 0 : all.get(all.size() - 1).proofs.latestNanos();
  }

  /** The analysis that was last asked for. */
  MonitorFuture<Boolean> latest() {
    return latest;
  }

  @Nullable Specialisation find(EntryValues values, Rule rule) {
    for (Specialisation one : known) {
      if (appliesUnder(one, rule) && one.assumptions.holdFor(values)) {
        one.lastUse = System.nanoTime();
        return one;
      }
    }
    return null;
  }

  /** A verdict, and the values of an entry that it fits. */
  record Traced(Specialisation specialisation, EntryValues values) {}

  /** As {@link #find} among the peeled plans that have a trace, which is much quicker. */
  @Nullable Traced findTraced(EntryValues entry, @Nullable EntryValues before, Rule rule) {
    List<Specialisation> all = known;
    for (int i = 0; isPeeled && i < all.size(); i++) {
      Specialisation one = all.get(i);
      EntryValues values =
          one.peeled != null && appliesUnder(one, rule) ? one.peeled.traced(entry, before) : null;
      if (values != null) {
        one.lastUse = System.nanoTime();
        return new Traced(one, values);
      }
    }
    return null;
  }

  /** Whether a verdict that was found earlier is still kept, and holds under a rule. */
  boolean isInForce(Specialisation verdict, Rule rule) {
    return appliesUnder(verdict, rule) && known.contains(verdict);
  }

  private boolean appliesUnder(Specialisation verdict, Rule rule) {
    return verdict.generation == dispatch.program.generation()
        && (verdict.rule == rule || verdict.rule.equals(rule));
  }

  /**
   * Starts an analysis of the loop for the values of an entry.
   *
   * @param prepare does on the analysis thread what the plan's first entry would otherwise wait for
   */
  MonitorFuture<Boolean> request(
      EntryValues values, Rule rule, BiConsumer<Specialisation, EntryValues> prepare) {
    long generation = dispatch.program.generation();
    if (known.stream().filter(one -> one.generation == generation).count() >= MOST) {
      throw Refused.tooLarge("it has met " + MOST + " combinations of classes, aliases and flags");
    }
    EntryValues snapshot = values.snapshot();
    MonitorFuture<Boolean> task =
        dispatch.analysisThreads.submit(() -> analyseWithinBudget(snapshot, rule, prepare));
    latest = task;
    return task;
  }

  /** As {@link #request}, unless another thread has asked for an analysis that is still running. */
  synchronized MonitorFuture<Boolean> requestOne(
      EntryValues values, Rule rule, BiConsumer<Specialisation, EntryValues> prepare) {
    return latest.isDone() ? request(values, rule, prepare) : latest;
  }

  /**
   * Makes later analyses plan slices too, and drops a verdict that has none. Returns false if
   * slices were required already.
   */
  boolean requireSlices(Specialisation without) {
    boolean first = !needsSlices;
    needsSlices = true;
    if (first) {
      drop(without);
    }
    return first;
  }

  synchronized void drop(@Nullable Specialisation verdict) {
    known = known.stream().filter(one -> one != verdict).toList();
  }

  /** The agent has failed at this loop, which runs as it always did from now on. */
  @SuppressWarnings("removal")
  void fail(Throwable cause) {
    hopeless = true;
    // A security manager that came in the meantime has a warning of its own.
    if (System.getSecurityManager() == null) {
      dispatch.log.warn(loop.name() + " stays as it is after an internal error: " + cause);
      dispatch.log.fallback(loop.name(), Refusal.INTERNAL_ERROR, cause.toString());
    }
  }

  private void analyseWithinBudget(
      EntryValues values, Rule rule, BiConsumer<Specialisation, EntryValues> prepare) {
    int shared = capacity(dispatch.analysisThreads.most);
    // A loop that is too large for its share of the budget gets another try with more.
    if (!analyseWithin(shared, shared >= capacity(1), values, rule, prepare)) {
      analyseWithin(capacity(1), true, values, rule, prepare);
    }
  }

  /** The expressions that each of so many analyses may make. */
  private int capacity(int analyses) {
    // An analysis has up to two pools alive, for the whole loop and for a slice.
    long room = dispatch.heap.available() / 2 / PlanCache.BYTES_PER_EXPRESSION;
    long share = Math.max(Math.min(room, USUAL_EXPRESSIONS), room / 2 / analyses);
    return (int) Math.min(Exprs.MOST_EXPRESSIONS, share);
  }

  /** Returns false, unless this try is the last, if the loop needs a greater capacity. */
  private boolean analyseWithin(
      int capacity,
      boolean isLast,
      EntryValues values,
      Rule rule,
      BiConsumer<Specialisation, EntryValues> prepare) {
    long bytes = 2L * capacity * PlanCache.BYTES_PER_EXPRESSION;
    if (capacity < FEWEST_EXPRESSIONS || !dispatch.heap.reserve(bytes)) {
      dispatch.log.fallback(
          loop.name(), Refusal.TOO_LARGE, "the heap has no room for its analysis");
      return true;
    }
    try {
      return find(values, rule) != null || analyse(values, rule, capacity, isLast, prepare);
    } catch (Refused refused) {
      dispatch.log.fallback(loop.name(), refused.refusal().reason(), refused.refusal().detail());
    } catch (OutOfMemoryError e) {
      // The program has filled the heap meanwhile. A later entry asks again.
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      fail(e);
    } finally {
      dispatch.heap.release(bytes);
    }
    return true;
  }

  private boolean analyse(
      EntryValues values,
      Rule rule,
      int capacity,
      boolean isLast,
      BiConsumer<Specialisation, EntryValues> prepare) {
    long start = System.nanoTime();
    LoopAnalysis analysis =
        new LoopAnalysis(dispatch, loop, values, rule, capacity, known.size() < MOST_BY_FLAGS);
    Specialisation fresh =
        isPeeled ? analysis.ofNextIteration() : analysis.ofRest(needsSlices, callers::areSeveral);
    Refusal why = fresh.verdict instanceof Verdict.Stays stays ? stays.why() : null;
    if (!isLast && why != null && why.reason().equals(Refusal.TOO_LARGE)) {
      return false;
    }
    if (fresh.verdict instanceof Verdict.Planned planned) {
      isPeeled = planned.plan().isPeeled();
      prepare.accept(fresh, values);
    }
    synchronized (this) {
      known =
          Stream.concat(
                  known.stream().filter(one -> one.generation >= fresh.generation),
                  Stream.of(fresh))
              .toList();
    }
    dispatch.plans.add(this, fresh);
    // The visit at which a peeled loop ends has no iteration to plan, which is no news.
    if (why != null
        && !why.reason().equals(Refusal.NOT_INITIALISED)
        && !(isPeeled && why.reason().equals(Refusal.NO_EFFECT))) {
      dispatch.fruitlessNanos.addAndGet(System.nanoTime() - start);
      analysis.report(why);
      hopeless = known.size() == 1 && fresh.inOrder == null && analysis.holdsForAllValues(why);
    }
    return true;
  }
}
