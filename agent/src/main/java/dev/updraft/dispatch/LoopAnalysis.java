package dev.updraft.dispatch;

import dev.updraft.config.Rule;
import dev.updraft.driver.Verdict;
import dev.updraft.execution.live.Assumptions;
import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.LiveWorld;
import dev.updraft.execution.live.SiteCompiler;
import dev.updraft.feedback.Feedback;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.Iterations;
import dev.updraft.plan.Plan;
import dev.updraft.weaving.gate.LoopOutline;
import dev.updraft.weaving.gate.LoopSite;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Compiles a loop for the values of one entry, in each of the forms that it will need. */
final class LoopAnalysis {
  /** The refusals that may not hold for an iteration whose objects are known at entry. */
  private static final Set<String> OF_ALL_ITERATIONS =
      Set.of(Refusal.OBJECTS, Refusal.RECEIVER, Refusal.CALL, Refusal.NOT_COUNTED);

  private final Dispatcher dispatch;
  private final LoopOutline loop;
  private final EntryValues values;
  private final Rule rule;
  private final int capacity;
  private final boolean settlesBranches;
  private final long generation;
  private final LoopSite site;
  private final LiveWorld world;

  /** {@code capacity} is the most expressions that each form may take. */
  LoopAnalysis(
      Dispatcher dispatch,
      LoopOutline loop,
      EntryValues values,
      Rule rule,
      int capacity,
      boolean settlesBranches) {
    this.dispatch = dispatch;
    this.loop = loop;
    this.values = values;
    this.rule = rule;
    this.capacity = capacity;
    this.settlesBranches = settlesBranches;
    generation = dispatch.program.generation();
    site = loop.site().get();
    world = new LiveWorld(dispatch.program, values, settlesBranches);
  }

  /**
   * The verdict on all the iterations that are left, or else a plan for the next one.
   *
   * @param hasWorkers whether several threads run the loop. It is asked once the plan is there,
   *     since the other threads often come just after the first
   */
  Specialisation ofRest(boolean needsSlices, BooleanSupplier hasWorkers) {
    Verdict verdict = compile(world, Iterations.ALL);
    return verdict instanceof Verdict.Planned planned
        ? planned(planned.plan(), needsSlices, hasWorkers.getAsBoolean())
        : stays((Verdict.Stays) verdict);
  }

  /** The verdict on the next iteration alone. */
  Specialisation ofNextIteration() {
    LiveWorld own = new LiveWorld(dispatch.program, values, settlesBranches);
    Verdict verdict = compile(own, Iterations.PEELED);
    if (own.pollsInInnerLoop()) {
      verdict = new Verdict.Stays(Refused.tooLarge("a loop within it polls").refusal());
    }
    return specialisation(verdict, own);
  }

  /** Tells the user why the loop stays. */
  void report(Refusal why) {
    dispatch.log.refuse(site.name(), why.reason(), why.detail());
    dispatch.log.info(Feedback.method(site) + "\n" + Feedback.stays(Feedback.label(site), why));
  }

  /** Whether no other entry could escape the refusal of {@link #ofRest}. */
  boolean holdsForAllValues(Refusal why) {
    // A callee can be reached from another marked method, whose rule may allow reassociation.
    return !world.isParticular() && (site.marked() || !why.reason().equals(Refusal.FLOAT_ORDER));
  }

  private Specialisation stays(Verdict.Stays verdict) {
    if (mayPeel() && (verdict.hasLayers() || OF_ALL_ITERATIONS.contains(verdict.why().reason()))) {
      Specialisation next = ofNextIteration();
      if (!(next.verdict instanceof Verdict.Stays stays)
          || stays.why().reason().equals(Refusal.NOT_INITIALISED)) {
        return next;
      }
    }
    // The verdict must not keep a plan alive that is of no use.
    Specialisation fresh = specialisation(new Verdict.Stays(verdict.why()), world);
    Plan inOrder = verdict.inOrder();
    if (inOrder != null && !world.polls() && InOrderEntry.suits(loop, inOrder, dispatch)) {
      fresh.inOrder = part(inOrder);
    }
    return fresh;
  }

  /** On threads, and under verification, the loops of an iteration are served one by one. */
  private boolean mayPeel() {
    return dispatch.mayUseDevice()
        && !dispatch.config.verify()
        && loop.form() == LoopOutline.Form.BYTECODE
        && !loop.weight().flat();
  }

  private Specialisation planned(Plan plan, boolean needsSlices, boolean hasWorkers) {
    boolean mayMerge = !world.polls() && hasWorkers && mayMerge(plan);
    boolean wantsSlices =
        world.polls()
            || needsSlices
            || mayMerge
            || plan.nest().claim().isPresent()
            || reportsOf(plan) != null;
    Verdict slice = wantsSlices && loop.canResume() ? compile(world, Iterations.SLICE) : null;
    Specialisation fresh = specialisation(new Verdict.Planned(plan), world);
    if (slice instanceof Verdict.Planned first) {
      fresh.slicing =
          new Slicing(
              first.plan(),
              part(first.plan()),
              world.pollsInInnerLoop(),
              dispatch.clock.sliceWork());
      fresh.reports = fresh.claims ? null : reportsOf(first.plan());
      fresh.chunkShape = mayMerge ? ChunkShape.of(plan, first.plan()) : null;
    }
    return fresh;
  }

  /** Whether the entries of several threads may be worth one launch. */
  private boolean mayMerge(Plan plan) {
    return loop.form() == LoopOutline.Form.BYTECODE
        && (dispatch.always() || dispatch.mayUseDevice())
        && ChunkShape.suits(plan);
  }

  /** Null if there are none, or if looking for the next would take longer than an iteration. */
  private @Nullable CountedReports reportsOf(Plan plan) {
    CountedReports reports = loop.weight().flat() ? null : new CountedReports(plan.root());
    return reports != null && reports.arePossible() ? reports : null;
  }

  private Verdict compile(LiveWorld asked, Iterations iterations) {
    return SiteCompiler.compile(site, rule, asked, iterations, capacity, PassObserver.NONE);
  }

  private Specialisation specialisation(Verdict verdict, LiveWorld asked) {
    Specialisation fresh =
        new Specialisation(
            rule, verdict, asked.assumptions().compact(), generation, dispatch.tuning);
    fresh.polls = asked.polls() && fresh.peeled == null;
    fresh.hasParallelStream = loop.isParallel() || asked.hasParallelStream();
    fresh.hasVectors = asked.hasVectors();
    if (dispatch.analysisThreads.most > 1 && verdict instanceof Verdict.Planned planned) {
      fresh.proofs.foreseeOn(dispatch.analysisThreads::submit, planned.plan());
    }
    return fresh;
  }

  /** For a plan that is used only where the assumptions of another hold. */
  private Specialisation part(Plan plan) {
    return new Specialisation(
        rule, new Verdict.Planned(plan), new Assumptions(), generation, dispatch.tuning);
  }
}
