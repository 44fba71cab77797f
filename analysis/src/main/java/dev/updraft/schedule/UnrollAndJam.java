package dev.updraft.schedule;

import dev.updraft.ir.Access;
import dev.updraft.ir.Barrier;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Register tiling. Gives each thread a tile of points, and runs their inner loops as one, so that a
 * loaded element serves several. In
 *
 * <pre>{@code
 * for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
 * }</pre>
 *
 * 4 by 4 points need 8 loads for 16 products. Each point's own steps keep their order.
 */
final class UnrollAndJam {
  /** Tiling is worth its registers if at most this share of the loads in inner loops remains. */
  private static final double WORTHWHILE = 0.6;

  private static final int MOST_CARRIED_SLOTS = 64;
  private static final int MOST_STATEMENTS = 600;

  /**
   * One point of the tile. One that lies past the edge repeats another's loads and stores nothing.
   */
  record Point(Substitution names, Expr exists) {}

  private final List<Point> points;
  private final Set<Memory> written;
  private boolean diverges;

  private UnrollAndJam(List<Point> points, Set<Memory> written) {
    this.points = points;
    this.written = written;
  }

  /** The first of some tiles that applies and saves enough loads. The kernel must not fault. */
  static Optional<Tile> firstThatPays(Kernel kernel, List<Tile> tiles) {
    List<Loop> axes = kernel.axes();
    if (axes.size() < 2
        || !kernel.sums().isEmpty()
        || !axes.get(0).count().isKnownAtEntry()
        || !axes.get(1).count().isKnownAtEntry()
        || !Statements.all(kernel.body(), Clear.class).isEmpty()) {
      return Optional.empty();
    }
    long loads = innerLoads(kernel.body());
    for (Tile tile : tiles) {
      if (loads > 0
          && fits(kernel.body(), tile)
          && jam(kernel.body(), points(axes.get(0), axes.get(1), tile))
              .filter(jammed -> innerLoads(jammed) <= WORTHWHILE * tile.size() * loads)
              .isPresent()) {
        return Optional.of(tile);
      }
    }
    return Optional.empty();
  }

  /** The tile must be one that {@link #firstThatPays} accepts. */
  static Kernel apply(Kernel kernel, Tile tile) {
    List<Loop> axes = kernel.axes();
    List<Statement> body = jam(kernel.body(), points(axes.get(0), axes.get(1), tile)).orElseThrow();
    return new Kernel(axes, body, List.of(), tile, null);
  }

  /** One body for all of the points. Empty if the bounds of a loop differ among them. */
  static Optional<List<Statement>> jam(List<Statement> body, List<Point> points) {
    UnrollAndJam jam = new UnrollAndJam(points, Statements.written(body));
    List<Statement> jammed = jam.block(body);
    return jam.diverges ? Optional.empty() : Optional.of(jammed);
  }

  private static boolean fits(List<Statement> body, Tile tile) {
    return Statements.all(body).size() * tile.size() <= MOST_STATEMENTS
        && carriedSlots(body) * tile.size() <= MOST_CARRIED_SLOTS;
  }

  private static List<Point> points(Loop across, Loop down, Tile tile) {
    List<Point> points = new ArrayList<>();
    for (int row = 0; row < tile.rows(); row++) {
      for (int column = 0; column < tile.columns(); column++) {
        Substitution names = new Substitution();
        Expr exists = shift(down, row, names).and(shift(across, column * Tile.WIDTH, names));
        points.add(new Point(names, exists));
      }
    }
    return points;
  }

  private static Expr shift(Loop axis, int distance, Substitution names) {
    Expr counter = axis.counter();
    if (distance == 0) {
      return counter.pool().truth(true);
    }
    Expr exists = counter.below(axis.count().plus(-distance));
    names.put(counter, exists.choose(counter.plus(distance), counter));
    return exists;
  }

  private static long innerLoads(List<Statement> body) {
    List<Statement> loops = body.stream().filter(Loop.class::isInstance).toList();
    return Statements.all(loops, Access.class).stream().filter(Access::isLoad).count();
  }

  /** The most slots that one loop of a body carries. */
  static int carriedSlots(List<Statement> body) {
    return Statements.all(body, Loop.class).stream()
        .mapToInt(loop -> loop.results().stream().mapToInt(one -> one.kind().slots()).sum())
        .max()
        .orElse(0);
  }

  private List<Statement> block(List<Statement> body) {
    List<Statement> jammed = new ArrayList<>();
    for (Statement statement : body) {
      if (statement instanceof Loop loop) {
        jammed.add(loop(loop));
      } else if (statement instanceof Access load && load.isLoad()) {
        jammed.addAll(loads(load));
      } else if (isOncePerThread(statement)) {
        jammed.add(statement.map(points.get(0).names()));
      } else {
        for (Point point : points) {
          Statement own = statement.map(point.names());
          jammed.add(own.guardedBy(own.guard().and(point.exists())));
        }
      }
    }
    return jammed;
  }

  private static boolean isOncePerThread(Statement statement) {
    return statement instanceof Barrier
        || (statement instanceof Access store && store.memory().storage() == Memory.Storage.GROUP);
  }

  private List<Statement> loads(Access load) {
    Map<List<Expr>, Access> distinct = new LinkedHashMap<>();
    for (Point point : points) {
      Access own = load.map(point.names());
      Access shared =
          distinct.computeIfAbsent(own.inputs(), key -> own.withValue(like(own.value())));
      point.names().put(load.value(), shared.value());
    }
    boolean mayBeStored =
        load.memory().storage() != Memory.Storage.GROUP && written.contains(load.memory());
    if (!mayBeStored || distinct.size() < points.size()) {
      return List.copyOf(distinct.values());
    }
    // A point past the edge would race with the thread that stores the element which it repeats.
    List<Statement> guarded = new ArrayList<>();
    for (Access own : distinct.values()) {
      guarded.add(own.guardedBy(own.guard().and(points.get(guarded.size()).exists())));
    }
    return guarded;
  }

  private Loop loop(Loop loop) {
    for (Point point : points) {
      for (Loop.Carried value : loop.carried()) {
        point.names().put(value.current(), like(value.current()));
        point.names().put(value.result(), like(value.result()));
      }
    }
    List<Statement> body = block(loop.body());
    Loop control = loop.with(List.of(), List.of());
    Loop first = control.map(points.get(0).names());
    List<Loop.Carried> carried = new ArrayList<>();
    for (Point point : points) {
      diverges |= !control.map(point.names()).equals(first);
      loop.carried().forEach(value -> carried.add(value.map(point.names())));
    }
    return first.with(carried, body);
  }

  private static Expr like(Expr variable) {
    return variable.pool().variable(variable.kind());
  }
}
