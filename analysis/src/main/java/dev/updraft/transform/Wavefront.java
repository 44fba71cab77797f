package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs the iterations of two loops along diagonals. In
 *
 * <pre>{@code
 * for (int i = 1; i < n; i++)
 *   for (int j = 1; j < n; j++) g[i][j] += g[i - 1][j] + g[i][j - 1];
 * }</pre>
 *
 * all points with the same {@code i + j} are independent, so the host repeats over that sum. The
 * outer loop's body is laid out in time: each iteration of an inner loop takes one step, and so
 * does each run of statements between two inner loops.
 */
final class Wavefront {
  /** The most steps by which one iteration of the outer loop lags behind the one before. */
  private static final int MOST_SKEW = 2;

  /** With these limits, no time overflows. */
  private static final int MOST_PIECES = 4;

  private static final int MOST_TRIPS = 1 << 28;

  /**
   * Statements that take some steps.
   *
   * @param inner the loop whose iterations they are, or null if they take one step
   */
  private record Piece(@Nullable Loop inner, List<Statement> code, Expr offset, Expr steps) {}

  private final DependentLoop outer;
  private final Loop loop;

  /** Loads and checks that no store affects, which every step repeats. */
  private final List<Statement> preamble = new ArrayList<>();

  private final List<Piece> pieces = new ArrayList<>();
  private Expr length;

  private Wavefront(DependentLoop outer, Predicate<Loop> spreads) {
    this.outer = outer;
    this.loop = outer.loop();
    this.length = outer.pool().integer(0);
    List<Loop> counters = LoopCode.within(outer.around(), loop);

    BitSet late = new BitSet();
    List<Statement> run = new ArrayList<>();
    for (Statement statement : loop.body()) {
      if (outer.isRepeatable(statement) && !Statements.used(List.of(statement)).intersects(late)) {
        preamble.add(statement);
        continue;
      }
      late.or(LoopCode.variables(statement.results()));
      if (statement instanceof Loop inner
          && outer.maySpread(inner)
          && LoopCode.isKnown(inner.count(), counters)
          && spreads.test(inner)) {
        addRun(run);
        add(inner, LoopCode.guarded(inner.body(), inner.guard()), inner.count());
      } else {
        run.add(statement);
      }
    }
    addRun(run);
  }

  static Optional<Rewrite> of(DependentLoop outer) {
    if (!outer.loop().carried().isEmpty()) {
      return Optional.empty();
    }
    // A loop that keeps updating one element is usually best left within a step.
    Wavefront few = new Wavefront(outer, Wavefront::storesMove);
    Wavefront all = new Wavefront(outer, inner -> true);
    return few.rewrite().or(() -> all.pieces.equals(few.pieces) ? Optional.empty() : all.rewrite());
  }

  private static boolean storesMove(Loop inner) {
    return Statements.all(inner.body(), Access.class).stream()
        .filter(access -> !access.isLoad() && access.memory().storage() != Memory.Storage.PRIVATE)
        .allMatch(store -> store.subscripts().stream().anyMatch(inner.counter()::uses));
  }

  private void addRun(List<Statement> run) {
    if (!run.isEmpty()) {
      add(null, List.copyOf(run), length.like(1));
      run.clear();
    }
  }

  private void add(@Nullable Loop inner, List<Statement> code, Expr steps) {
    pieces.add(new Piece(inner, code, length, steps));
    length = length.plus(steps);
  }

  private Optional<Rewrite> rewrite() {
    if (pieces.size() > MOST_PIECES
        || pieces.stream().allMatch(piece -> piece.inner() == null)
        || passesValues()) {
      return Optional.empty();
    }
    Expr counter = loop.counter();
    Expr longest = LoopCode.max(LoopCode.greatestAtEnds(length, List.of(loop)), counter.like(1));
    Expr most = counter.like(MOST_TRIPS);
    Expr exceeds = longest.below(length).or(most.below(longest)).or(most.below(loop.count()));
    for (Piece piece : pieces) {
      exceeds = exceeds.or(most.below(piece.steps()));
    }
    Legality bound = LoopCode.never(outer.around(), loop, exceeds);
    for (int skew = 0; skew <= MOST_SKEW; skew++) {
      Optional<Legality> ordered = outer.prove(new Legality.OrderedBy(times(skew)));
      if (ordered.isPresent() && LoopDependences.holds(bound, outer.sample())) {
        return Optional.of(
            Rewrite.scheduled(
                Restructuring.Transformation.WAVEFRONT,
                List.of(fronts(skew, longest)),
                List.of(ordered.get(), bound)));
      }
    }
    return Optional.empty();
  }

  /** Whether a step uses a variable of an earlier one, which a later kernel would not have. */
  private boolean passesValues() {
    BitSet earlier = new BitSet();
    for (Piece piece : pieces) {
      if (Statements.used(piece.code()).intersects(earlier)) {
        return true;
      }
      earlier.or(LoopCode.variables(Statements.definedVariables(piece.code())));
    }
    return false;
  }

  private Map<Access, Expr> times(int skew) {
    Map<Access, Expr> times = new HashMap<>();
    for (Piece piece : pieces) {
      Expr start = loop.counter().times(length.like(skew)).plus(piece.offset());
      Loop inner = piece.inner();
      Expr time = inner == null ? start : start.plus(inner.counter());
      Statements.all(inner == null ? piece.code() : inner.body(), Access.class)
          .forEach(access -> times.put(access, time));
    }
    return times;
  }

  private ScheduleTree fronts(int skew, Expr longest) {
    Expr front = LoopCode.counter(loop);
    Expr lag = front.like(skew);
    List<Statement> body = new ArrayList<>(preamble);
    for (Piece piece : pieces) {
      Expr step = front.minus(loop.counter().times(lag)).minus(piece.offset());
      Loop inner = piece.inner();
      List<Statement> code =
          inner == null
              ? piece.code()
              : Statements.map(piece.code(), new Substitution().put(inner.counter(), step));
      body.addAll(LoopCode.guarded(code, step.outside(piece.steps()).not()));
    }
    Loop points = loop.withBody(body);
    if (skew > 0) {
      Exprs pool = outer.pool();
      Expr first = pool.apply(Op.DIV, LoopCode.atLeastZero(front.minus(longest).plus(skew)), lag);
      Expr end = LoopCode.min(loop.count(), pool.apply(Op.DIV, front, lag).plus(1));
      points = LoopCode.part(points, first, LoopCode.atLeastZero(end.minus(first)));
    }
    Expr fronts = LoopCode.atLeastZero(loop.count().plus(-1)).times(lag).plus(longest);
    // The order of the times proves that the points of a front are independent.
    ScheduleTree nest =
        ScheduleTree.ParallelNest.of(LoopCode.copy(points)).withDisjoint(outer.written(), Map.of());
    return new ScheduleTree.SequentialLoop(
        LoopCode.counted(loop, front, fronts, List.of()), List.of(nest));
  }
}
