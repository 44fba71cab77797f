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
 * each load follows one axis only, so a team loads it once for all points that share that axis: a
 * slab of a few iterations at a time, and the next slab while it works on this one. Each thread
 * takes several points, as in {@link UnrollAndJam}. Each point's own steps keep their order.
 */
final class LocalMemoryTiling {
  /** A team is a square of threads. */
  private static final int SIDE = 16;

  /** The iterations of a slab. Eight floats fill a sector of memory. */
  private static final int DEPTH = 8;

  /** What a thread can load from local memory in one step. */
  private static final int VECTOR_BYTES = 16;

  /** Spreads a slab's iterations over the banks of local memory, and keeps vectors aligned. */
  private static final int PADDING = 4;

  /**
   * One of the tile's two sides.
   *
   * @param point the variable that stands for a point's counter until the body is jammed
   * @param distance likewise, for its distance from the tile's first point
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

  /** A load that goes through local memory, which holds two slabs of it. */
  private record Operand(Access load, Side side, Memory local) {
    Expr index(Expr slab, Expr step, Expr distance) {
      Expr half = slab.pool().apply(Op.AND, slab, slab.like(1));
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

  private LocalMemoryTiling(List<Loop> axes, Tile tile) {
    pool = axes.get(0).counter().pool();
    group = WorkGroup.of(pool, SIDE * SIDE);
    across = side(axes.get(0), group.column(SIDE), tile.columns());
    down = side(axes.get(1), group.row(SIDE), tile.rows());
  }

  /**
   * Empty unless a loop of the kernel is such a product. {@link UnrollAndJam} must accept the tile.
   */
  static Optional<Kernel> of(Kernel kernel, Tile tile) {
    for (int at = 0; at < kernel.body().size(); at++) {
      Optional<Kernel> tiled = new LocalMemoryTiling(kernel.axes(), tile).around(kernel, at);
      if (tiled.isPresent()) {
        return tiled;
      }
    }
    return Optional.empty();
  }

  private Side side(Loop axis, Expr thread, int each) {
    return new Side(axis, pool.variable(Kind.INT), pool.variable(Kind.INT), thread, each);
  }

  private Optional<Kernel> around(Kernel kernel, int at) {
    Substitution own = new Substitution();
    List.of(across, down).forEach(side -> own.put(side.axis().counter(), side.point()));
    List<Statement> body = new ArrayList<>();
    kernel.body().forEach(statement -> body.add(statement.map(own)));
    if (!(body.get(at) instanceof Loop loop) || !findOperands(loop, kernel.axes())) {
      return Optional.empty();
    }
    body.remove(at);
    body.addAll(at, staged(loop));
    Tile tile = new Tile(across.length(), down.length());
    return UnrollAndJam.of(body, points())
        .map(jammed -> new Kernel(kernel.axes(), jammed, List.of(), tile, group));
  }

  private boolean findOperands(Loop loop, List<Loop> axes) {
    if (!loop.isCounted()
        || !loop.entered().isKnownAtEntry()
        || (loop.count().isConstant() && loop.count().bits() < 2 * DEPTH)) {
      return false;
    }
    int bytes = 0;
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
    return !operands.isEmpty() && bytes <= WorkGroup.LOCAL_BYTES;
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
    StripMining slabs = new StripMining(group, loop, DEPTH);
    List<Statement> first = new ArrayList<>(List.of(group.barrier()));
    first.addAll(fetching(loop, slabs.batch.like(0), List.of()));
    List<Statement> all = new ArrayList<>();
    first.forEach(step -> all.add(step.guardedBy(loop.entered().and(step.guard()))));
    all.addAll(
        slabs.loops(
            consuming(slabs, slabs.batch),
            work -> fetching(loop, slabs.batch.plus(1), List.of(work)),
            consuming(slabs, slabs.count())));
    return all;
  }

  /** The loop as it reads one slab from local memory. */
  private Loop consuming(StripMining slabs, Expr slab) {
    Loop loop = slabs.from(slabs.start(slab));
    Map<Expr, Access> local = new HashMap<>();
    for (Operand operand : operands) {
      Expr index = operand.index(slab, loop.counter(), operand.side().distance());
      Expr value = operand.load().value();
      local.put(value, group.load(operand.local(), index).withValue(value));
    }
    return loop.withBody(
        loop.body().stream()
            .<Statement>map(load -> local.getOrDefault(load.results().get(0), (Access) load))
            .toList());
  }

  /** Brings a slab into local memory. Other work hides the wait for its loads. */
  private List<Statement> fetching(Loop loop, Expr slab, List<Statement> meanwhile) {
    Expr last = loop.count().plus(-1);
    Expr start = pool.apply(Op.MIN, slab.times(slab.like(DEPTH)), last);
    List<Statement> all = new ArrayList<>();
    List<Statement> stores = new ArrayList<>();
    for (Operand operand : operands) {
      Side side = operand.side();
      Access load = operand.load();
      Expr stride = Polynomial.stride(load.memory().flatten(load.subscripts()), loop.counter());
      boolean deepFirst = stride.is(1) || stride.is(-1);
      int width = deepFirst ? DEPTH : side.length();
      for (int done = 0; done < DEPTH * side.length(); done += group.size()) {
        Expr row = group.row(width).plus(done / width);
        Expr step = deepFirst ? group.column(width) : row;
        Expr distance = deepFirst ? row : group.column(width);
        Expr value = pool.variable(load.value().kind());
        Substitution own =
            new Substitution()
                .put(loop.counter(), start.plus(pool.apply(Op.MIN, step, last.minus(start))))
                .put(side.point(), WorkGroup.nearest(side.axis(), distance));
        all.add(load.map(own).withValue(value));
        stores.add(group.store(operand.local(), operand.index(slab, step, distance), value));
      }
    }
    all.addAll(meanwhile);
    all.addAll(stores);
    all.add(group.barrier());
    return all;
  }
}
