package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Turns a substitution or a factorisation that is written with dot products into its blocked,
 * right-looking form. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) {
 *   for (int k = 0; k < i; k++) x[i] -= a[i][k] * x[k];
 *   x[i] /= a[i][i];
 * }
 * }</pre>
 *
 * term {@code k} of every sum can be added as soon as step {@code k} has finished {@code x[k]}. So
 * the steps of one block run in order, and then all later points add that block's terms in
 * parallel. Each sum keeps the order of its terms.
 */
final class RightLooking {
  /** The steps of a block where each step has many points. */
  private static final int BLOCK_OF_MATRIX = 32;

  /**
   * Where each has one, a block has about this share of the steps, within these limits. A longer
   * block leaves more work to one thread, and reads longer pieces of each row.
   */
  private static final int BLOCKS_OF_VECTOR = 32;

  private static final int SHORTEST_BLOCK = 32;
  private static final int LONGEST_BLOCK = 256;

  /** With these limits, no time overflows. */
  private static final int MOST_SUMS = 3;

  private static final int MOST_STEPS = 1 << 27;

  private final DependentLoop whole;

  /** In the order in which one step finishes their points. */
  private final List<GrowingSum> sums;

  private final boolean isVector;

  /** The loads and checks of the loop's own body that no store affects. */
  private final List<Statement> shared;

  private RightLooking(DependentLoop whole, List<Statement> shared, List<GrowingSum> sums) {
    this.whole = whole;
    this.shared = shared;
    this.sums = sums;
    isVector = sums.stream().allMatch(sum -> sum.loops().size() == 1);
  }

  static Optional<Rewrite> of(DependentLoop whole) {
    if (!whole.loop().carried().isEmpty()
        || !Statements.all(whole.loop().body(), Clear.class).isEmpty()) {
      return Optional.empty();
    }
    List<Statement> shared = new ArrayList<>();
    List<GrowingSum> sums = sumsOf(whole, shared);
    if (sums.isEmpty() || sums.size() > MOST_SUMS) {
      return Optional.empty();
    }
    // The diagonal is usually written last, and needed first.
    List<GrowingSum> reversed = new ArrayList<>(sums);
    Collections.reverse(reversed);
    return new RightLooking(whole, shared, reversed)
        .rewrite()
        .or(
            () ->
                sums.size() == 1
                    ? Optional.empty()
                    : new RightLooking(whole, shared, sums).rewrite());
  }

  /**
   * Empty unless all the loop's code goes to {@code shared}, or to sums that pass no values to each
   * other.
   */
  private static List<GrowingSum> sumsOf(DependentLoop whole, List<Statement> shared) {
    Loop root = whole.loop();
    List<Loop> outer = LoopCode.within(List.of(), root);
    List<Loop> counters = LoopCode.within(whole.around(), root);
    BitSet late = new BitSet();
    BitSet ofEarlierSums = new BitSet();
    List<Statement> run = new ArrayList<>();
    List<Optional<GrowingSum>> found = new ArrayList<>();
    for (Statement statement : root.body()) {
      boolean usesLate = Statements.used(List.of(statement)).intersects(late);
      if (statement instanceof Loop inner && !GrowingSum.isSum(inner)) {
        if (usesLate
            || !whole.maySpread(inner)
            || !inner.guard().isTrue()
            || !LoopCode.isKnown(inner.count(), counters)) {
          return List.of();
        }
        addRun(whole, shared, run, found);
        ofEarlierSums.or(late);
        found.add(GrowingSum.of(whole, LoopCode.within(outer, inner), shared, inner.body()));
      } else if (whole.isRepeatable(statement) && !usesLate) {
        shared.add(statement);
      } else if (Statements.used(List.of(statement)).intersects(ofEarlierSums)) {
        return List.of();
      } else {
        run.add(statement);
        late.or(LoopCode.variables(statement.results()));
      }
    }
    addRun(whole, shared, run, found);
    List<GrowingSum> sums = found.stream().flatMap(Optional::stream).toList();

    return sums.size() == found.size() ? sums : List.of();
  }

  private static void addRun(
      DependentLoop whole,
      List<Statement> shared,
      List<Statement> run,
      List<Optional<GrowingSum>> found) {
    if (!run.isEmpty()) {
      List<Loop> loops = LoopCode.within(List.of(), whole.loop());
      found.add(GrowingSum.of(whole, loops, shared, List.copyOf(run)));
      run.clear();
    }
  }

  private Optional<Rewrite> rewrite() {
    Optional<Legality> ordered =
        whole
            .prove(new Legality.InWindows(windows()))
            .filter(proved -> LoopDependences.holds(never(this::exceedsBounds), whole.sample()));
    if (ordered.isEmpty()) {
      return Optional.empty();
    }
    Legality dense = never(sum -> exceedsBounds(sum).or(lacksTerms(sum)));
    boolean isDense = LoopDependences.holds(dense, whole.sample());
    return Optional.of(
        Rewrite.scheduled(
            Restructuring.Transformation.RIGHT_LOOKING,
            tree(isDense),
            List.of(ordered.get(), isDense ? dense : never(this::exceedsBounds))));
  }

  /** A term runs after the step with its number, and no later than its point's own step. */
  private Map<Access, Legality.Window> windows() {
    Map<Access, Legality.Window> windows = new HashMap<>();
    Expr perStep = whole.pool().integer(sums.size() + 1);
    Expr first = perStep.like(-1);
    for (int rank = 0; rank < sums.size(); rank++) {
      GrowingSum sum = sums.get(rank);
      Expr finished = sum.step().times(perStep).plus(rank);
      Expr ready = sum.terms().counter().times(perStep).plus(sums.size());
      int depth = sum.loops().size();
      open(windows, sum.start(), new Legality.Window(rank, depth, first, first));
      open(windows, sum.terms().body(), new Legality.Window(rank, depth, ready, finished));
      open(windows, sum.end(), new Legality.Window(rank, depth, finished, finished));
    }
    return windows;
  }

  private static void open(
      Map<Access, Legality.Window> windows, List<Statement> code, Legality.Window window) {
    Statements.all(code, Access.class).forEach(access -> windows.put(access, window));
  }

  /** The claim that a condition holds at no point of any sum. */
  private Legality never(Function<GrowingSum, Expr> condition) {
    List<Statement> checks = new ArrayList<>();
    for (GrowingSum sum : sums) {
      List<Statement> check = List.of(LoopCode.bound(condition.apply(sum)));
      checks.addAll(sum.loops().size() == 1 ? check : List.of(sum.loops().get(1).withBody(check)));
    }
    return new Legality(whole.around(), whole.loop().withBody(checks), new Legality.NoFault());
  }

  private Expr exceedsBounds(GrowingSum sum) {
    Expr count = sum.terms().count();
    return sum.exceedsArrays()
        .or(sum.step().below(count))
        .or(sum.step().below(steps()).not())
        .or(mostTerms(sum).below(count))
        .or(count.like(MOST_STEPS).below(steps()));
  }

  /** Whether a point has no term for some earlier step, although another point has. */
  private static Expr lacksTerms(GrowingSum sum) {
    return sum.terms().count().below(LoopCode.min(sum.step(), mostTerms(sum)));
  }

  private Expr steps() {
    Expr steps = whole.pool().integer(1);
    for (GrowingSum sum : sums) {
      steps = LoopCode.max(steps, LoopCode.greatestAtEnds(sum.step(), sum.loops()).plus(1));
    }
    return steps;
  }

  private static Expr mostTerms(GrowingSum sum) {
    return LoopCode.greatestAtEnds(sum.terms().count(), sum.loops());
  }

  /** Where the sums are dense, all points of an update have the same terms, and can be tiled. */
  private List<ScheduleTree> tree(boolean isDense) {
    Loop root = whole.loop();
    Expr block = LoopCode.counter(root);
    Expr size = block.like(isVector ? blockOfVector() : BLOCK_OF_MATRIX);
    Expr from = block.times(size);
    Expr to = from.plus(size);
    List<ScheduleTree> each = new ArrayList<>();
    each.add(panel(from, LoopCode.min(size, steps().minus(from))));
    List<ScheduleTree> tree = new ArrayList<>();
    // An iteration without points must still make its checks.
    tree.add(nest(root.withBody(shared)));
    for (GrowingSum sum : sums) {
      tree.add(nest(points(sum, sum.begin(), UnaryOperator.identity())));
      Expr first = LoopCode.atLeastZero(to.minus(sum.firstStep()));
      UnaryOperator<Loop> later =
          loop -> LoopCode.part(loop, first, LoopCode.atLeastZero(loop.count().minus(first)));
      Expr end = LoopCode.min(to, isDense ? mostTerms(sum) : sum.terms().count());
      Loop update = points(sum, sum.advance(from, end), later);
      Expr hasTerms = from.below(mostTerms(sum));
      each.add(nest(update.withTrips(hasTerms.choose(update.count(), from.like(0)))));
    }
    Expr blocks = LoopCode.ceilDiv(steps(), size);
    tree.add(
        new ScheduleTree.SequentialLoop(LoopCode.counted(root, block, blocks, List.of()), each));
    return tree;
  }

  private long blockOfVector() {
    long steps = whole.sample().applyAsLong(LoopCode.greatestAtEnds(steps(), whole.around()));
    return Math.max(
        SHORTEST_BLOCK, Math.min(LONGEST_BLOCK, 2 * Long.highestOneBit(steps) / BLOCKS_OF_VECTOR));
  }

  /** Finishes the points of some steps. One thread does so if each step has a single point. */
  private ScheduleTree panel(Expr from, Expr count) {
    Expr counter = LoopCode.counter(whole.loop());
    List<Statement> serial = new ArrayList<>();
    List<ScheduleTree> step = new ArrayList<>();
    for (GrowingSum sum : sums) {
      Expr index = from.plus(counter).minus(sum.firstStep());
      Substitution at = new Substitution().put(sum.pivot().counter(), index);
      Expr exists = index.outside(sum.pivot().count()).not();
      if (sum.loops().size() == 1) {
        List<Statement> code = LoopCode.guarded(Statements.map(sum.finish(from), at), exists);
        code = Statements.map(code, new Substitution().rename(code));
        serial.addAll(code);
        step.add(LoopCode.serial(whole.pool(), code));
      } else if (sum.pivot().equals(sum.loops().get(0))) {
        Loop row = sum.loops().get(1).withBody(sum.finish(from)).map(at);
        step.add(nest(row.withTrips(exists.choose(row.count(), from.like(0)))));
      } else {
        List<Statement> code = LoopCode.guarded(Statements.map(sum.finish(from), at), exists);
        step.add(nest(sum.loops().get(0).withBody(code)));
      }
    }
    Loop steps = LoopCode.counted(whole.loop(), counter, count, List.of());
    return isVector
        ? LoopCode.serial(whole.pool(), List.of(steps.withBody(serial)))
        : new ScheduleTree.SequentialLoop(steps, step);
  }

  /** The loops over a sum's points around some code, with a change to the pivot loop. */
  private static Loop points(GrowingSum sum, List<Statement> code, UnaryOperator<Loop> ofPivot) {
    List<Statement> body = code;
    for (int i = sum.loops().size() - 1; i >= 0; i--) {
      Loop loop = sum.loops().get(i);
      body =
          List.of(
              loop.equals(sum.pivot()) ? ofPivot.apply(loop.withBody(body)) : loop.withBody(body));
    }
    return (Loop) body.get(0);
  }

  /** The windows prove that the points of one nest are independent. */
  private ScheduleTree nest(Loop points) {
    return ScheduleTree.ParallelNest.of(LoopCode.copy(points))
        .withDisjoint(whole.written(), Map.of());
  }
}
