package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Fuses the nests within a loop, and runs the points of all three loops along hyperplanes. In
 *
 * <pre>{@code
 * for (int k = 1; k < n; k++) {
 *   for (int j = 1; j < n; j++)
 *     for (int i = 1; i < n; i++) t[j][i] = w[k][j][i] * g[k - 1][j][i];
 *   for (int j = 1; j < n; j++)
 *     for (int i = 1; i < n; i++) g[k][j][i] = t[j][i] + g[k][j - 1][i] + g[k][j][i - 1];
 * }
 * }</pre>
 *
 * one thread runs both statements for one point, and the points with the same {@code k + j + i} are
 * independent. That takes 3n kernels, where a {@link Wavefront} in each plane would take 2n².
 */
final class Hyperplanes {
  /** By how many fronts the next plane and the next row come later. The next column takes one. */
  private record Skew(int plane, int row) {}

  /** These suit neighbours along the axes, in the plane before too, and along the diagonals too. */
  private static final List<Skew> SKEWS = List.of(new Skew(1, 1), new Skew(2, 1), new Skew(4, 2));

  /** With this limit, the number of a front cannot overflow. */
  private static final int MOST_TRIPS = 1 << 24;

  /**
   * Two perfectly nested loops.
   *
   * @param point the code for one row and column, with the guards of both loops
   */
  private record Sweep(Loop rows, Loop columns, List<Statement> point) {}

  /** A sweep, and the row and column of the fused nest at which each of its points runs. */
  private record Aligned(Sweep sweep, Expr row, Expr column) {}

  /** {@code preamble} has the loads and checks that no store affects, which each point repeats. */
  private record Shape(List<Statement> preamble, List<Sweep> sweeps) {}

  private final DependentLoop outer;
  private final Loop planes;
  private final Shape shape;

  private Hyperplanes(DependentLoop outer, Shape shape) {
    this.outer = outer;
    this.planes = outer.loop();
    this.shape = shape;
  }

  /** Whether a loop has the form that is needed. This needs no values. */
  static boolean fits(Loop loop) {
    return shapeOf(loop).isPresent();
  }

  static Optional<Rewrite> of(DependentLoop outer) {
    return shapeOf(outer.loop()).flatMap(shape -> new Hyperplanes(outer, shape).rewrite());
  }

  private static Optional<Shape> shapeOf(Loop loop) {
    Set<Memory> written = Statements.written(loop.body());
    List<Statement> preamble = new ArrayList<>();
    List<Clear> made = new ArrayList<>();
    List<Sweep> sweeps = new ArrayList<>();
    for (Statement statement : loop.body()) {
      Optional<Sweep> sweep =
          statement instanceof Loop rows ? sweepOf(rows, written) : Optional.empty();
      if (sweep.isPresent()) {
        sweeps.add(sweep.get());
      } else if (statement instanceof Clear clear) {
        made.add(clear);
      } else if (isRepeatable(statement, written)) {
        preamble.add(statement);
      } else {
        return Optional.empty();
      }
    }
    // Each point gets its own copy of an array that the plane makes.
    boolean isPrivate =
        made.stream()
            .allMatch(
                clear ->
                    sweeps.stream()
                        .allMatch(
                            sweep -> FilledFirst.holds(clear.memory(), sweep.columns().body())));
    preamble.addAll(made);
    return isPrivate && loop.carried().isEmpty() && !sweeps.isEmpty()
        ? Optional.of(new Shape(preamble, sweeps))
        : Optional.empty();
  }

  private static Optional<Sweep> sweepOf(Loop rows, Set<Memory> written) {
    List<Statement> others =
        rows.body().stream().filter(one -> !isRepeatable(one, written)).toList();
    if (others.size() != 1 || !(others.get(0) instanceof Loop columns)) {
      return Optional.empty();
    }
    List<Statement> point =
        LoopCode.replace(rows.body(), columns, LoopCode.guarded(columns.body(), columns.guard()));
    return Optional.of(new Sweep(rows, columns, LoopCode.guarded(point, rows.guard())));
  }

  private static boolean isRepeatable(Statement statement, Set<Memory> written) {
    return statement instanceof Fault
        || (statement instanceof Access access && !written.contains(access.memory()));
  }

  private Optional<Rewrite> rewrite() {
    List<Loop> loops = new ArrayList<>();
    shape.sweeps().forEach(sweep -> loops.addAll(List.of(sweep.rows(), sweep.columns())));
    if (!loops.stream().allMatch(loop -> outer.maySpread(loop) && loop.count().isKnownAtEntry())) {
      return Optional.empty();
    }
    // Only points make the checks outside the innermost loops, so no loop may be empty.
    Expr most = planes.counter().like(MOST_TRIPS);
    Expr unfit = most.below(planes.count());
    for (Loop loop : loops) {
      unfit = unfit.or(loop.count().plus(-1).outside(most));
    }
    Legality bound = LoopCode.never(outer.around(), planes, unfit);
    if (!LoopDependences.holds(bound, outer.sample())) {
      return Optional.empty();
    }
    for (List<Aligned> aligned : alignments()) {
      for (Skew skew : SKEWS) {
        Optional<Legality> ordered = outer.prove(positions(aligned, skew));
        if (ordered.isPresent()) {
          return Optional.of(
              Rewrite.scheduled(
                  Restructuring.Transformation.HYPERPLANES,
                  List.of(fronts(aligned, skew)),
                  List.of(bound, ordered.get())));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Fused loops must walk through memory the same way, so a loop that goes the other way is
   * reversed. Any sweep may be the one whose direction matters.
   */
  private List<List<Aligned>> alignments() {
    Set<List<Aligned>> all = new LinkedHashSet<>();
    for (int i = shape.sweeps().size() - 1; i >= 0; i--) {
      Sweep model = shape.sweeps().get(i);
      all.add(
          shape.sweeps().stream()
              .map(
                  sweep ->
                      new Aligned(
                          sweep,
                          along(sweep, model, Sweep::rows),
                          along(sweep, model, Sweep::columns)))
              .toList());
    }
    return List.copyOf(all);
  }

  private Expr along(Sweep sweep, Sweep model, Function<Sweep, Loop> axis) {
    Loop loop = axis.apply(sweep);
    return direction(loop) * direction(axis.apply(model)) < 0
        ? mirrored(loop, loop.counter())
        : loop.counter();
  }

  private static Expr mirrored(Loop loop, Expr iteration) {
    return loop.count().plus(-1).minus(iteration);
  }

  /** 1 or -1 if a loop's stores move up or down, and else 0. */
  private int direction(Loop loop) {
    return Statements.all(loop.body(), Access.class).stream()
        .filter(access -> !access.isLoad())
        .flatMap(store -> store.subscripts().stream())
        .map(subscript -> Polynomial.stride(subscript, loop.counter()))
        .filter(stride -> stride.isKnownAtEntry() && !stride.is(0))
        .mapToInt(stride -> Long.signum(outer.sample().applyAsLong(stride)))
        .findFirst()
        .orElse(0);
  }

  private Legality.Claim positions(List<Aligned> sweeps, Skew skew) {
    Map<Access, Legality.Position> positions = new HashMap<>();
    Expr plane = planes.counter();
    for (Aligned one : sweeps) {
      Legality.Position position =
          new Legality.Position(
              lag(skew, plane, one.row()).plus(one.column()),
              List.of(plane, one.row(), one.column()));
      Statements.all(one.sweep().columns().body(), Access.class)
          .forEach(access -> positions.put(access, position));
    }
    return new Legality.InFronts(positions);
  }

  /** The front of the first point of a row. */
  private static Expr lag(Skew skew, Expr plane, Expr row) {
    return plane.times(plane.like(skew.plane())).plus(row.times(row.like(skew.row())));
  }

  private ScheduleTree fronts(List<Aligned> sweeps, Skew skew) {
    Expr front = LoopCode.counter(planes);
    Expr row = LoopCode.counter(planes);
    Expr column = front.minus(lag(skew, planes.counter(), row));
    Expr rows = longest(Sweep::rows);
    Expr columns = longest(Sweep::columns);
    List<Statement> point =
        new ArrayList<>(LoopCode.guarded(shape.preamble(), column.outside(columns).not()));
    for (Aligned one : sweeps) {
      Loop ownRows = one.sweep().rows();
      Loop ownColumns = one.sweep().columns();
      // Mirroring is its own inverse, so the same expressions lead back to the counters.
      Substitution counters =
          new Substitution()
              .put(ownRows.counter(), one.row().replace(ownRows.counter(), row))
              .put(ownColumns.counter(), one.column().replace(ownColumns.counter(), column));
      Expr runs = column.outside(ownColumns.count()).not();
      runs = ownRows.count().equals(rows) ? runs : runs.and(row.below(ownRows.count()));
      point.addAll(LoopCode.guarded(Statements.map(one.sweep().point(), counters), runs));
    }
    Loop ofPlane = LoopCode.counted(sweeps.get(0).sweep().rows(), row, rows, point);
    Expr fronts = lag(skew, planes.count().plus(-1), rows.plus(-1)).plus(columns);
    // The order of the fronts proves that the points of one are independent.
    ScheduleTree nest =
        ScheduleTree.ParallelNest.of(LoopCode.copy(planes.withBody(List.of(ofPlane))))
            .withDisjoint(outer.written(), Map.of());
    return new ScheduleTree.SequentialLoop(
        LoopCode.counted(planes, front, LoopCode.atLeastZero(fronts), List.of()), List.of(nest));
  }

  private Expr longest(Function<Sweep, Loop> axis) {
    return shape.sweeps().stream()
        .map(axis)
        .map(Loop::count)
        .distinct()
        .reduce(LoopCode::max)
        .orElseThrow();
  }
}
