package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.bind.WorkProfile;
import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.LargeAllocations;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * Chooses how to run a nest whose root carries a dependence. It tries every transformation on each
 * loop, from the outermost inwards, and keeps what leaves the shortest chain of work.
 *
 * <p>It chooses for the values at one entry, the sample. What it assumes of the dependences is
 * recorded as {@link Legality}, which binding proves for every entry.
 */
public final class TransformationSearch {
  /** The longest chain may hold at most this share of the work. */
  private static final double LONGEST_SPAN = 1.0 / 3;

  private static final int SHORT_TRIPS = 256;

  private static final int MOST_ACCESSES = 256;

  /** Hyperplanes are proved for whole sets of accesses, so they take larger nests. */
  private static final int MOST_ACCESSES_FOR_HYPERPLANES = 2048;

  /** A nest with more accesses that allows hyperplanes is not searched for anything better. */
  private static final int FEW_ACCESSES = 64;

  /** The search ends when it has looked at so many pairs of accesses. */
  private static final int MOST_CONFLICTS = 4000;

  private final Exprs pool;
  private final Promises promises;
  private final ToLongFunction<Expr> sample;
  private final int mostExpressions;
  private int conflicts;

  private TransformationSearch(
      Exprs pool, Promises promises, ToLongFunction<Expr> sample, int mostExpressions) {
    this.pool = pool;
    this.promises = promises;
    this.sample = sample;
    this.mostExpressions = mostExpressions;
  }

  /** Whether a nest is within the limits of the search. This needs no values, and is quick. */
  public static boolean accepts(Loop root) {
    int accesses = Statements.all(root.body(), Access.class).size();
    return (accesses <= MOST_ACCESSES
            || (accesses <= MOST_ACCESSES_FOR_HYPERPLANES && Hyperplanes.fits(root)))
        && UnboundedLoops.onlyCompute(root)
        && !LargeAllocations.occurIn(root.body())
        && !(TimeSteps.repeats(root) && TimeSteps.endsEarly(root));
  }

  /**
   * Empty if no transformation finds enough parallel work, or if the nest only repeats the same
   * sweeps, which are better launched one by one.
   *
   * @param nest one that {@link #accepts} holds for
   * @param capacity the most expressions that the nest's pool can hold
   */
  public static Optional<Plan> plan(
      Nest nest, Promises promises, ToLongFunction<Expr> sample, int capacity) {
    Loop root = nest.root();
    try {
      // Half of the pool is left for the kernels.
      return new TransformationSearch(root.counter().pool(), promises, sample, capacity / 2)
          .restructure(root)
          .map(restructuring -> Plan.of(nest, restructuring, promises));
    } catch (Refused | ArithmeticException faultsOrTooLarge) {
      return Optional.empty();
    }
  }

  /**
   * A plan that runs a nest unchanged, as one serial step. Empty if it has inner loops, which may
   * get plans of their own.
   */
  public static Optional<Plan> inOrder(Nest nest, Promises promises) {
    Loop root = nest.root();
    if (!root.isCounted() || !Statements.all(root.body(), Loop.class).isEmpty()) {
      return Optional.empty();
    }
    try {
      List<ScheduleTree> step = List.of(LoopCode.serial(root.counter().pool(), List.of(root)));
      return Optional.of(
          Plan.of(nest, finish(root, step, List.of(), Set.of(), promises), promises));
    } catch (Refused tooLarge) {
      return Optional.empty();
    }
  }

  /**
   * For each loop of a nest with inner loops, the condition that it is too short for a search to
   * find its parallel work. A search in vain is worth repeating once one of these has changed.
   */
  public static List<Expr> shortLoops(Loop root) {
    List<Expr> conditions = new ArrayList<>();
    if (!Statements.all(root.body(), Loop.class).isEmpty()) {
      addShortLoops(List.of(), root, conditions);
    }
    return conditions;
  }

  private static void addShortLoops(List<Loop> around, Loop loop, List<Expr> conditions) {
    Expr most = LoopCode.greatestAtEnds(loop.count(), around);
    if (most.isKnownAtEntry()) {
      conditions.add(most.below(most.like(SHORT_TRIPS)));
      for (Statement statement : loop.body()) {
        if (statement instanceof Loop inner && inner.trips() != null) {
          addShortLoops(LoopCode.within(around, loop), inner, conditions);
        }
      }
    }
  }

  private Optional<Restructuring> restructure(Loop original) {
    ElementPromotion promotion = new ElementPromotion(sample);
    Loop root = promotion.within(List.of(), original);
    Candidate best = search(root);
    if (best.applied().isEmpty() || best.span() > LONGEST_SPAN * serial(List.of(), root).span()) {
      return Optional.empty();
    }
    List<Legality> legality = LoopCode.concat(promotion.legality(), best.legality());
    return Optional.of(finish(root, best.tree(), legality, best.applied(), promises));
  }

  /** Adds the steps that pass values between the kernels, and the root's results to the host. */
  private static Restructuring finish(
      Loop root,
      List<ScheduleTree> steps,
      List<Legality> legality,
      Set<Restructuring.Transformation> applied,
      Promises promises) {
    Exprs pool = root.counter().pool();
    List<ScheduleTree> tree = new ArrayList<>(steps);
    Memory results = null;
    if (!root.carried().isEmpty()) {
      results = LoopCode.temporary(Kind.LONG, pool.integer(root.carried().size()));
      List<Statement> stores = new ArrayList<>();
      for (Expr result : root.results()) {
        stores.add(LoopCode.store(bits(result), results, pool.integer(stores.size())));
      }
      tree.add(LoopCode.serial(pool, stores));
    }
    return new Restructuring(
        KernelInputs.eachNest(KernelInputs.apply(pool, tree), nest -> nest.inPhases(promises)),
        legality,
        applied,
        results);
  }

  private Candidate search(Loop root) {
    int accesses = Statements.all(root.body(), Access.class).size();
    Optional<Candidate> hyperplanes = Optional.empty();
    if (accesses > FEW_ACCESSES
        && root.isCounted()
        && Hyperplanes.fits(root)
        && !promises.inOrder().contains(root.origin().text())) {
      hyperplanes =
          Hyperplanes.of(analyse(List.of(), root, Statements.written(root.body())))
              .flatMap(rewrite -> evaluate(List.of(), rewrite, Set.of()));
    }
    // Sweeps that are parallel within a plane are better launched plane by plane.
    return hyperplanes
        .filter(found -> !sweepsAreParallel(root))
        .orElseGet(
            () -> accesses <= MOST_ACCESSES ? best(List.of(), root, Set.of()) : Candidate.NOTHING);
  }

  private boolean sweepsAreParallel(Loop root) {
    List<Loop> around = LoopCode.within(List.of(), root);
    List<Statement> lastFirst = new ArrayList<>(root.body());
    Collections.reverse(lastFirst);
    return lastFirst.stream()
        .allMatch(
            one ->
                !(one instanceof Loop sweep)
                    || new LoopDependences(around, LoopCode.unguarded(around, sweep), sample)
                        .isParallel());
  }

  private static Expr bits(Expr value) {
    return (value.kind().isFloating() ? value.pool().apply(Op.TO_BITS, value) : value)
        .as(Kind.LONG);
  }

  /** {@code done} are the transformations that have made these statements. */
  private Candidate best(
      List<Loop> around, List<Statement> code, Set<Restructuring.Transformation> done) {
    Candidate all = Candidate.NOTHING;
    for (Statement statement : code) {
      all =
          all.then(
              statement instanceof Loop loop
                  ? best(around, loop, done)
                  : serial(around, statement));
    }
    return all;
  }

  private Candidate best(List<Loop> around, Loop guarded, Set<Restructuring.Transformation> done) {
    Candidate serial = serial(around, guarded);
    if (!guarded.isCounted() || !LoopCode.isKnown(guarded.count(), around) || isExhausted()) {
      return serial;
    }
    Loop loop = LoopCode.unguarded(around, guarded);
    Candidate best = serial;
    if (!promises.inOrder().contains(loop.origin().text())) {
      DependentLoop whole = analyse(around, loop);
      if (loop.carried().isEmpty() && whole.dependences().isParallel(Set.of())) {
        return serial
            .or(Optional.of(parallel(whole, ScheduleTree.ParallelNest.of(loop))))
            .or(withInnerLoopsSplit(whole));
      }
      for (Rewrite rewrite : rewrites(whole, done)) {
        best = best.or(evaluate(around, rewrite, done));
      }
    }
    boolean sweeps = around.isEmpty() && TimeSteps.repeats(loop) && !TimeSteps.usesFields(loop);
    if (sweeps && best.equals(serial)) {
      return serial;
    }
    Candidate chosen = best.or(onHost(around, loop));
    // Sweeps that are launched one by one can be fused in time, and can move between places.
    return sweeps && !chosen.equals(best) ? serial : chosen;
  }

  /** The transformations, in the order in which they are preferred where they cost the same. */
  private List<Rewrite> rewrites(DependentLoop whole, Set<Restructuring.Transformation> done) {
    List<Rewrite> rewrites = new ArrayList<>();
    boolean keepsBodyWhole = hasPrivateArrays(whole.loop());
    if (!keepsBodyWhole) {
      rewrites.addAll(Interchange.of(whole));
    }
    Distribution.of(whole).ifPresent(rewrites::add);
    ScalarExpansion.of(whole).ifPresent(rewrites::add);
    RecurrenceExpansion.of(whole).ifPresent(rewrites::add);
    DelayedStores.of(whole).ifPresent(rewrites::add);
    if (!keepsBodyWhole) {
      IndexSetSplitting.of(whole).ifPresent(rewrites::add);
      Wavefront.of(whole).ifPresent(rewrites::add);
      RightLooking.of(whole).ifPresent(rewrites::add);
    }
    Hyperplanes.of(whole).ifPresent(rewrites::add);
    BlockedScan.of(whole).ifPresent(rewrites::add);
    OrderedReduction.of(whole).ifPresent(rewrites::add);
    Bucketing.of(whole).ifPresent(rewrites::add);
    rewrites.removeIf(rewrite -> done.contains(rewrite.transformation()));
    return rewrites;
  }

  private Optional<Candidate> evaluate(
      List<Loop> around, Rewrite rewrite, Set<Restructuring.Transformation> done) {
    Set<Restructuring.Transformation> now = EnumSet.of(rewrite.transformation());
    now.addAll(done);
    return evaluate(around, rewrite.tree())
        .map(rest -> best(around, rewrite.code(), now).then(rest))
        .map(all -> all.by(rewrite.transformation(), rewrite.legality()));
  }

  /** Empty if one of the nests is not parallel. */
  private Optional<Candidate> evaluate(List<Loop> around, List<ScheduleTree> trees) {
    Optional<Candidate> all = Optional.of(Candidate.NOTHING);
    for (ScheduleTree tree : trees) {
      all = all.flatMap(before -> evaluate(around, tree).map(before::then));
    }
    return all;
  }

  private Optional<Candidate> evaluate(List<Loop> around, ScheduleTree tree) {
    if (tree instanceof ScheduleTree.SequentialLoop sequential) {
      return evaluate(LoopCode.within(around, sequential.loop()), sequential.body())
          .map(body -> body.repeated(sequential.loop()));
    }
    ScheduleTree.ParallelNest nest = (ScheduleTree.ParallelNest) tree;
    if (nest.isSerial()) {
      return Optional.of(Candidate.of(nest, WorkProfile.parts(around, nest, Set.of(), sample)));
    }
    return Optional.of(analyse(around, nest.root(), nest.disjoint()))
        .filter(whole -> whole.dependences().isParallel(nest.disjoint()))
        .map(whole -> parallel(whole, nest));
  }

  private Candidate parallel(DependentLoop whole, ScheduleTree.ParallelNest nest) {
    ScheduleTree.ParallelNest split = nest.inPhases(promises);
    Set<Expr> inner = whole.dependences().parallelWithin(split.phases(), promises);
    return Candidate.of(nest, WorkProfile.parts(whole.around(), split, inner, sample));
  }

  private Candidate serial(List<Loop> around, Statement statement) {
    return evaluate(around, LoopCode.serial(pool, List.of(statement))).orElseThrow();
  }

  /** Splitting the inner loops of a parallel loop may give its kernels a second axis. */
  private Optional<Candidate> withInnerLoopsSplit(DependentLoop outer) {
    Loop loop = outer.loop();
    List<Loop> deeper = LoopCode.within(outer.around(), loop);
    List<Statement> body = new ArrayList<>();
    for (Statement statement : loop.body()) {
      body.addAll(
          statement instanceof Loop inner
                  && outer.maySpread(inner)
                  && LoopCode.isKnown(inner.count(), deeper)
                  && !isExhausted()
              ? IndexSetSplitting.pieces(analyse(deeper, LoopCode.unguarded(deeper, inner)))
                  .orElse(List.of(inner))
              : List.of(statement));
    }
    return body.equals(loop.body())
        ? Optional.empty()
        : evaluate(outer.around(), ScheduleTree.ParallelNest.of(loop.withBody(body)))
            .map(split -> split.by(Restructuring.Transformation.INDEX_SET_SPLITTING, List.of()));
  }

  /** The host repeats the loop, and the values that it carries lie in temporary elements. */
  private Optional<Candidate> onHost(List<Loop> around, Loop loop) {
    if (hasPrivateArrays(loop) || Statements.all(loop.body(), Loop.class).isEmpty()) {
      return Optional.empty();
    }
    List<Statement> before = new ArrayList<>();
    List<Statement> body = new ArrayList<>(loop.body());
    List<Statement> after = new ArrayList<>();
    Expr zero = pool.integer(0);
    for (Loop.Carried value : loop.carried()) {
      Memory cell = LoopCode.temporary(value.current().kind(), pool.integer(1));
      before.add(LoopCode.store(value.first(), cell, zero));
      body.add(0, LoopCode.load(value.current(), cell, zero));
      body.add(LoopCode.store(value.next(), cell, zero));
      after.add(LoopCode.load(value.result(), cell, zero));
    }
    Candidate steps = best(LoopCode.within(around, loop), body, Set.of()).repeated(loop);
    return Optional.of(
        best(around, before, Set.of())
            .then(steps.by(Restructuring.Transformation.HOST_LOOP, List.of()))
            .then(best(around, after, Set.of())));
  }

  /** Whether its body uses an array that it makes itself, and so must stay within one thread. */
  private static boolean hasPrivateArrays(Loop loop) {
    return loop.body().stream().anyMatch(Clear.class::isInstance);
  }

  private DependentLoop analyse(List<Loop> around, Loop loop) {
    return analyse(around, loop, Set.of());
  }

  /** No pairs of accesses to the {@code settled} memories will be tested one by one. */
  private DependentLoop analyse(List<Loop> around, Loop loop, Set<Memory> settled) {
    LoopDependences dependences = new LoopDependences(around, loop, sample);
    conflicts += dependences.conflicts(settled).size() + 1;
    if (conflicts > 2 * MOST_CONFLICTS) {
      throw Refused.tooLarge("its transformation passes the limit of the analysis");
    }
    return new DependentLoop(around, loop, dependences, promises, sample);
  }

  private boolean isExhausted() {
    return conflicts > MOST_CONFLICTS || pool.size() > mostExpressions;
  }
}
