package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Moves a parallel inner loop outwards. In
 *
 * <pre>{@code
 * for (int i = 0; i < rows; i++)
 *   for (int j = 0; j < columns; j++) y[j] += a[i][j] * x[i];
 * }</pre>
 *
 * each {@code j} gets a thread that runs over {@code i}. That is legal if the new outer loop is
 * parallel, which is proved of every parallel nest. If it was the innermost loop, the host's
 * threads keep the loops as they were, and each takes a strip of the columns, so that it still
 * walks along rows. Where the innermost loop walks down a column instead, a strip is a few rows.
 */
final class Interchange {
  /** So many rows hide each other's latency, and their pages and cache lines all stay at hand. */
  private static final int MOST_ROWS = 16;

  private Interchange() {}

  /** One rewrite for each inner loop that holds all the stores, the outermost first. */
  static List<Rewrite> of(DependentLoop outer) {
    List<Rewrite> rewrites = new ArrayList<>();
    Optional<Loop> inner =
        outer.loop().carried().isEmpty() ? onlyLoop(outer.loop()) : Optional.empty();
    for (; inner.isPresent(); inner = onlyLoop(inner.get())) {
      if (outer.maySpread(inner.get()) && outer.isKnown(inner.get().count())) {
        rewrites.add(outwards(outer, inner.get()));
      }
    }
    return rewrites;
  }

  /** The inner loop of a loop whose other statements each thread can repeat. */
  private static Optional<Loop> onlyLoop(Loop loop) {
    List<Statement> rest = new ArrayList<>(loop.body());
    Optional<Loop> inner =
        rest.stream().filter(Loop.class::isInstance).map(Loop.class::cast).findFirst();
    inner.ifPresent(rest::remove);
    return Statements.written(rest).isEmpty() && rest.stream().noneMatch(Loop.class::isInstance)
        ? inner
        : Optional.empty();
  }

  private static Rewrite outwards(DependentLoop outer, Loop axis) {
    Loop loop = outer.loop();
    Expr trips = axis.count();
    Expr runs = axis.guard();
    List<Legality> legality = new ArrayList<>();
    // The checks around the inner loop must be made even if it has no trips.
    if (trips.isKnownAtEntry() && outer.sample().applyAsLong(trips) > 0) {
      legality.add(LoopCode.never(outer.around(), loop, trips.below(trips.like(1))));
    } else {
      runs = runs.and(axis.counter().below(trips));
      trips = LoopCode.max(trips, trips.like(1));
    }
    List<Statement> body =
        LoopCode.replace(List.of(loop), axis, LoopCode.guarded(axis.body(), runs));
    Loop root = LoopCode.copy(LoopCode.counted(axis, axis.counter(), trips, body));
    boolean isInnermost = axis.body().stream().noneMatch(Loop.class::isInstance);
    ScheduleTree nest =
        ScheduleTree.ParallelNest.of(root).withOnThreads(isInnermost ? inStrips(loop, axis) : root);
    return Rewrite.scheduled(Restructuring.Transformation.INTERCHANGE, List.of(nest), legality);
  }

  private static boolean walksDownColumns(Loop loop) {
    return Statements.all(loop.body(), Access.class).stream()
        .map(Access::subscripts)
        .flatMap(subscripts -> subscripts.stream().limit(subscripts.size() - 1L))
        .anyMatch(loop.counter()::uses);
  }

  private static Loop inStrips(Loop loop, Loop axis) {
    Expr columns = LoopCode.max(axis.count(), axis.count().like(1));
    Expr strips = LoopCode.min(columns, ScheduleTree.ParallelNest.threads(columns.pool()));
    Expr width = LoopCode.ceilDiv(columns, strips);
    if (walksDownColumns(axis)) {
      width = LoopCode.min(width, width.like(MOST_ROWS));
      strips = LoopCode.ceilDiv(columns, width);
    }
    Expr strip = LoopCode.counter(loop);
    Expr first = strip.times(width);
    Expr trips = LoopCode.atLeastZero(LoopCode.min(width, axis.count().minus(first)));
    List<Statement> narrow = List.of(LoopCode.part(axis, first, trips));
    return LoopCode.counted(axis, strip, strips, LoopCode.replace(List.of(loop), axis, narrow));
  }
}
