package dev.updraft.schedule;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tiles a product through local memory. In
 *
 * <pre>{@code
 * for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
 * }</pre>
 *
 * each load follows one axis only, so a work-group loads it once for all points that share that
 * axis. It loads a strip of a few iterations at a time, and the next strip while it works on this
 * one. Each thread takes several points, as in {@link UnrollAndJam}. Each point's own steps keep
 * their order.
 */
final class LocalMemoryTiling {
  /** The threads of a work-group form a square with this side. */
  private static final int SIDE = 16;

  /** The iterations of a strip. Eight floats fill a sector of memory. */
  private static final int DEPTH = 8;

  /** What a thread can load from local memory in one step. */
  private static final int VECTOR_BYTES = 16;

  /** Spreads a strip's iterations over the banks of local memory, and keeps vectors aligned. */
  private static final int PADDING = 4;

  /**
   * One of the tile's two sides.
   *
   * @param point the variable that stands for a point's counter until the body is jammed
   * @param distance the variable that stands for its distance from the tile's first point
   * @param each the points of one thread
   */
  private record Side(Loop axis, Expr point, Expr distance, Expr thread, int each) {
    int length() {
      return SIDE * each;
    }

    /** Gives a thread's points in runs that it can load as vectors. */
    Expr name(int index, int run, Substitution names) {
      int width = Math.min(run, each);
      Expr own =
          thread.times(thread.like(width)).plus(index / width * width * SIDE + index % width);
      names.put(distance, own).put(point, WorkGroup.nearest(axis, own));
      return WorkGroup.has(axis, own);
    }
  }

  /** A load that goes through local memory, which holds two strips of it. */
  private record Operand(Access load, Side side, Memory local) {
    Expr index(Expr strip, Expr step, Expr distance) {
      Expr half = strip.pool().apply(Op.AND, strip, strip.like(1));
      return half.times(half.like(DEPTH))
          .plus(step)
          .times(step.like(side.length() + PADDING))
          .plus(distance);
    }
  }

  private final WorkGroup group;
  private final Exprs pool;
  private final Side across;
  private final Side down;
  private final List<Operand> operands = new ArrayList<>();

  /** The local memory that the operands take. */
  private int bytes;

  private LocalMemoryTiling(List<Loop> axes, Tile tile) {
    pool = axes.get(0).counter().pool();
    group = WorkGroup.of(pool);
    across = side(axes.get(0), group.column(SIDE), tile.columns());
    down = side(axes.get(1), group.row(SIDE), tile.rows());
  }

  /**
   * The counter of the first loop that is such a product and whose operands fit in local memory.
   * {@link UnrollAndJam} must have accepted the tile.
   */
  static Optional<Expr> findProduct(Kernel kernel, Tile tile, int localBytes) {
    for (Statement statement : kernel.body()) {
      if (statement instanceof Loop loop) {
        LocalMemoryTiling tiling = new LocalMemoryTiling(kernel.axes(), tile);
        if (tiling.findOperands(loop.map(tiling.pointNames()), kernel.axes())
            && tiling.bytes <= localBytes) {
          return Optional.of(loop.counter());
        }
      }
    }
    return Optional.empty();
  }

  static Kernel apply(Kernel kernel, Schedule.LocalTile schedule) {
    return new LocalMemoryTiling(kernel.axes(), schedule.perThread()).tile(kernel, schedule.loop());
  }

  private Side side(Loop axis, Expr thread, int each) {
    return new Side(axis, pool.variable(Kind.INT), pool.variable(Kind.INT), thread, each);
  }

  private Substitution pointNames() {
    Substitution names = new Substitution();
    List.of(across, down).forEach(side -> names.put(side.axis().counter(), side.point()));
    return names;
  }

  private Kernel tile(Kernel kernel, Expr product) {
    Substitution names = pointNames();
    List<Statement> body = new ArrayList<>();
    for (Statement statement : kernel.body().stream().map(one -> one.map(names)).toList()) {
      if (statement instanceof Loop loop
          && loop.counter().equals(product)
          && findOperands(loop, kernel.axes())) {
        body.addAll(staged(loop));
      } else {
        body.add(statement);
      }
    }
    List<Statement> jammed = UnrollAndJam.jam(body, points()).orElseThrow();
    return new Kernel(
        kernel.axes(), jammed, List.of(), new Tile(across.length(), down.length()), group);
  }

  /** Collects the loads to be staged, and says whether the loop is a product. */
  private boolean findOperands(Loop loop, List<Loop> axes) {
    if (!loop.isCounted()
        || !loop.entered().isKnownAtEntry()
        || (loop.count().isConstant() && loop.count().bits() < 2 * DEPTH)) {
      return false;
    }
    for (Statement statement : loop.body()) {
      if (!(statement instanceof Access load)
          || !load.isLoad()
          || load.memory().storage() == Memory.Storage.PRIVATE) {
        return false;
      }
      BitSet used = Statements.used(List.of(load));
      BitSet common = new BitSet();
      loop.counter().addVariablesTo(common);
      axes.forEach(axis -> axis.counter().addVariablesTo(common));
      used.andNot(common);
      if (!used.isEmpty()) {
        Side side = across.point().usesAny(used) ? across : down;
        if (used.cardinality() > 1 || !side.point().usesAny(used)) {
          return false;
        }
        int length = 2 * DEPTH * (side.length() + PADDING);
        operands.add(new Operand(load, side, group.local(load.memory().element(), length)));
        bytes += length * load.memory().element().bytes();
      }
    }
    return !operands.isEmpty();
  }

  private List<UnrollAndJam.Point> points() {
    int widest = operands.stream().mapToInt(one -> one.local().element().bytes()).max().orElse(1);
    List<UnrollAndJam.Point> points = new ArrayList<>();
    for (int row = 0; row < down.each(); row++) {
      for (int column = 0; column < across.each(); column++) {
        Substitution names = new Substitution();
        Expr exists = down.name(row, VECTOR_BYTES / widest, names);
        points.add(
            new UnrollAndJam.Point(
                names, exists.and(across.name(column, VECTOR_BYTES / widest, names))));
      }
    }
    return points;
  }

  private List<Statement> staged(Loop loop) {
    StripMining strips = new StripMining(group, loop, DEPTH);
    List<Statement> first = new ArrayList<>(List.of(group.barrier()));
    first.addAll(fetching(loop, strips.strip.like(0), List.of()));
    List<Statement> all = new ArrayList<>();
    first.forEach(step -> all.add(step.guardedBy(loop.entered().and(step.guard()))));
    all.addAll(
        strips.loops(
            consuming(strips, strips.strip),
            work -> fetching(loop, strips.strip.plus(1), List.of(work)),
            consuming(strips, strips.count())));
    return all;
  }

  /** The loop as it reads one strip from local memory. */
  private Loop consuming(StripMining strips, Expr strip) {
    Loop loop = strips.from(strips.start(strip));
    Map<Expr, Access> local = new HashMap<>();
    for (Operand operand : operands) {
      Expr index = operand.index(strip, loop.counter(), operand.side().distance());
      Expr value = operand.load().value();
      local.put(value, group.load(operand.local(), index).withValue(value));
    }
    return loop.withBody(
        loop.body().stream()
            .<Statement>map(load -> local.getOrDefault(load.results().get(0), (Access) load))
            .toList());
  }

  /** Brings a strip into local memory. Other work hides the wait for its loads. */
  private List<Statement> fetching(Loop loop, Expr strip, List<Statement> meanwhile) {
    Expr last = loop.count().plus(-1);
    Expr start = pool.apply(Op.MIN, strip.times(strip.like(DEPTH)), last);
    List<Statement> all = new ArrayList<>();
    List<Statement> stores = new ArrayList<>();
    for (Operand operand : operands) {
      Side side = operand.side();
      Access load = operand.load();
      Expr stride = Polynomial.stride(load.memory().flatten(load.subscripts()), loop.counter());
      boolean deepFirst = stride.is(1) || stride.is(-1);
      int width = deepFirst ? DEPTH : side.length();
      for (int done = 0; done < DEPTH * side.length(); done += WorkGroup.SIZE) {
        Expr row = group.row(width).plus(done / width);
        Expr step = deepFirst ? group.column(width) : row;
        Expr distance = deepFirst ? row : group.column(width);
        Expr value = pool.variable(load.value().kind());
        Substitution own =
            new Substitution()
                .put(loop.counter(), start.plus(pool.apply(Op.MIN, step, last.minus(start))))
                .put(side.point(), WorkGroup.nearest(side.axis(), distance));
        all.add(load.map(own).withValue(value));
        stores.add(group.store(operand.local(), operand.index(strip, step, distance), value));
      }
    }
    all.addAll(meanwhile);
    all.addAll(stores);
    all.add(group.barrier());
    return all;
  }
}
