package dev.updraft.dispatch;

import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.Assumptions;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.LiveWorld;
import dev.updraft.execution.live.SiteCompiler;
import dev.updraft.feedback.Feedback;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.Iterations;
import dev.updraft.plan.Plan;
import dev.updraft.support.HeapBudget;
import dev.updraft.support.MonitorFuture;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.LoopSite;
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
  private final WorkerTurns workers;
  private volatile List<Specialisation> known = List.of();
  private volatile MonitorFuture<Boolean> latest = MonitorFuture.completedFuture(true);
  private volatile boolean hopeless;
  private volatile boolean needsSlices;

  Specialisations(Dispatcher dispatch, LoopOutline loop, WorkerTurns workers) {
    this.workers = workers;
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

  /** Null if there are none, or if looking for the next would take longer than an iteration. */
  private @Nullable CountedReports reportsOf(Plan plan) {
    CountedReports reports = loop.weight().flat() ? null : new CountedReports(plan.root());
    return reports != null && reports.arePossible() ? reports : null;
  }

  /** Whether the entries of several threads may be worth one launch. */
  private boolean mayMerge(Verdict verdict) {
    return workers.areSeveral()
        && loop.form() == LoopOutline.Form.BYTECODE
        && (dispatch.always() || dispatch.mayUseDevice())
        && verdict instanceof Verdict.Planned whole
        && ChunkShape.suits(whole.plan());
  }

  private boolean analyse(
      EntryValues values,
      Rule rule,
      int capacity,
      boolean isLast,
      BiConsumer<Specialisation, EntryValues> prepare) {
    long start = System.nanoTime();
    long generation = dispatch.program.generation();
    LoopSite site = loop.site().get();
    LiveWorld world = new LiveWorld(dispatch.program, values, known.size() < MOST_BY_FLAGS);
    Verdict verdict =
        SiteCompiler.compile(site, rule, world, Iterations.ALL, capacity, PassObserver.NONE);
    if (!isLast
        && verdict instanceof Verdict.Stays stays
        && stays.why().reason().equals(Refusal.TOO_LARGE)) {
      return false;
    }
    boolean mayMerge = !world.polls() && mayMerge(verdict);
    boolean wantsSlices =
        verdict instanceof Verdict.Planned whole
            && (world.polls()
                || needsSlices
                || mayMerge
                || Specialisation.claims(verdict)
                || reportsOf(whole.plan()) != null);
    Verdict slice =
        wantsSlices && loop.canResume()
            ? SiteCompiler.compile(site, rule, world, Iterations.SLICE, capacity, PassObserver.NONE)
            : null;
    Plan inOrder = null;
    if (verdict instanceof Verdict.Stays stays) {
      inOrder = world.polls() ? null : stays.inOrder();
      // The verdict must not keep a plan alive that is of no use.
      verdict = new Verdict.Stays(stays.why());
    }
    Specialisation fresh =
        new Specialisation(
            rule, verdict, world.assumptions().compact(), generation, dispatch.tuning);
    if (inOrder != null && InOrderEntry.suits(loop, inOrder, dispatch)) {
      fresh.inOrder =
          new Specialisation(
              rule, new Verdict.Planned(inOrder), new Assumptions(), generation, dispatch.tuning);
    }
    fresh.polls = world.polls();
    if (dispatch.analysisThreads.most > 1) {
      fresh.proofs.foreseeOn(dispatch.analysisThreads::submit);
    }
    if (slice instanceof Verdict.Planned planned) {
      Specialisation ofSlice =
          new Specialisation(rule, slice, new Assumptions(), generation, dispatch.tuning);
      fresh.slicing =
          new Slicing(
              planned.plan(), ofSlice, world.pollsInInnerLoop(), dispatch.clock.sliceWork());
      fresh.reports = fresh.claims ? null : reportsOf(planned.plan());
      if (mayMerge && verdict instanceof Verdict.Planned whole) {
        fresh.chunkShape = ChunkShape.of(whole.plan(), planned.plan());
      }
    }
    if (verdict instanceof Verdict.Planned) {
      prepare.accept(fresh, values);
    }
    synchronized (this) {
      known =
          Stream.concat(
                  known.stream().filter(one -> one.generation >= generation), Stream.of(fresh))
              .toList();
    }
    dispatch.plans.add(this, fresh);
    if (verdict instanceof Verdict.Stays stays
        && !stays.why().reason().equals(Refusal.NOT_INITIALISED)) {
      dispatch.fruitlessNanos.addAndGet(System.nanoTime() - start);
      dispatch.log.refuse(site.name(), stays.why().reason(), stays.why().detail());
      dispatch.log.info(
          Feedback.method(site) + "\n" + Feedback.stays(Feedback.label(site), stays.why()));
      // A callee can be reached from another marked method, whose rule may allow reassociation.
      boolean byRule = !site.marked() && stays.why().reason().equals(Refusal.FLOAT_ORDER);
      hopeless = known.size() == 1 && !world.isParticular() && !byRule && fresh.inOrder == null;
    }
    return true;
  }
}
