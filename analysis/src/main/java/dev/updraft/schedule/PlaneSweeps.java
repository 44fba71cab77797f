package dev.updraft.schedule;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The {@link TemporalBlocking} of a grid with three dimensions. A cube that fits local memory would
 * be nearly all halo. So a work-group takes a patch of the planes, and moves it through a stretch
 * of them. In each step it loads one plane, and each sweep computes the plane that this has made
 * possible, a little behind the sweep before.
 *
 * <p>Each thread keeps the last planes of a strip of cells in variables. Only the values that other
 * threads need pass through local memory.
 */
final class PlaneSweeps {
  private static final int SWEEPS = 3;
  private static final int COLUMNS = 32;
  private static final int STRIPS = WorkGroup.SIZE / COLUMNS;

  /** The planes that a work-group stores. Fewer give more groups, and more planes of halo. */
  private static final int STRETCH = 32;

  /**
   * The bytes that a thread keeps of one plane. With more, a compute unit would have registers for
   * only one work-group.
   */
  private static final int STRIP_BYTES = 16;

  /** Room before and after a plane, for the loads of its outermost cells. */
  private static final int MARGIN = 2 * COLUMNS + 2;

  /** A cell of the strip in some plane: its index in both grids, and its point. */
  private record Cell(Expr index, Substitution point, Expr isPoint, Expr isStored) {}

  private final TemporalBlocking blocking;
  private final Stencil stencil;
  private final Exprs pool;
  private final WorkGroup group;
  private final int strip;
  private final int reach;

  /** The distances of the planes in which a cell has neighbours in other strips. */
  private final List<Integer> sharedPlanes;

  private final Memory local;
  private final List<Loop.Carried> carried = new ArrayList<>();
  private final List<Statement> body = new ArrayList<>();

  PlaneSweeps(TemporalBlocking blocking) {
    this.blocking = blocking;
    stencil = blocking.stencil();
    pool = stencil.cell().pool();
    group = WorkGroup.of(pool);
    strip = blocking.tile().rowsPerThread();
    reach = stencil.radius(Stencil.Offset::planes);
    sharedPlanes = sharedPlanes(stencil);
    local = group.local(stencil.to().element(), localElements(stencil, strip));
  }

  static Optional<Schedule.TimeTile> largestTile(Stencil stencil, int localBytes) {
    int bytes = Math.max(Integer.BYTES, stencil.to().element().bytes());
    int strip = STRIP_BYTES / bytes;
    while (strip > 0 && localElements(stencil, strip) * bytes > localBytes) {
      strip--;
    }
    return 2 * core(stencil, strip).size() >= Math.max(1, strip) * WorkGroup.SIZE
        ? Optional.of(new Schedule.TimeTile(SWEEPS, strip))
        : Optional.empty();
  }

  /** Whether a cell that a point reads beyond the end of an axis is no other point's. */
  static Expr fits(Stencil stencil) {
    Expr pitch = stencil.pitch(stencil.cell()).as(Kind.LONG);
    Expr columns =
        stencil.across().count().as(Kind.LONG).plus(stencil.radius(Stencil.Offset::columns));
    Expr rows = stencil.down().count().as(Kind.LONG).plus(stencil.radius(Stencil.Offset::rows));
    Expr planePitch = stencil.planePitch(stencil.cell()).as(Kind.LONG);
    return pitch.below(columns).or(planePitch.below(rows.times(pitch))).not();
  }

  private static List<Integer> sharedPlanes(Stencil stencil) {
    return stencil.neighbours().values().stream()
        .filter(offset -> offset.columns() != 0 || offset.rows() != 0)
        .map(Stencil.Offset::planes)
        .distinct()
        .toList();
  }

  private static int localElements(Stencil stencil, int strip) {
    return sharedPlanes(stencil).size() * (strip * WorkGroup.SIZE + MARGIN) + MARGIN;
  }

  /** The cells of a patch that are still right after the last sweep. */
  private static Tile core(Stencil stencil, int strip) {
    return new Tile(
        COLUMNS - 2 * SWEEPS * stencil.radius(Stencil.Offset::columns),
        strip * STRIPS - 2 * SWEEPS * stencil.radius(Stencil.Offset::rows));
  }

  Kernel kernel() {
    Expr stretch = pool.variable(Kind.INT);
    Expr first = stretch.times(stretch.like(STRETCH));
    Expr step = pool.variable(Kind.INT);
    Expr plane = first.plus(step).plus(-1L - SWEEPS * reach);
    List<List<Expr>> input = windows(prefetched(plane));
    // A cell that no sweep stores to has a value of its own in each grid, if the grids swap.
    List<Expr> ofInput = input.stream().map(window -> window.get(0)).toList();
    List<Expr> values = sweep(input, plane.plus(-reach), ofOutput(input, plane.plus(-reach)));
    values = sweep(windows(values), plane.plus(-2L * reach), ofInput);
    plane = plane.plus((long) -SWEEPS * reach);
    values = sweep(windows(values), plane, values);
    Tile core = core(stencil, strip);
    for (int row = 0; row < strip; row++) {
      Cell cell = cell(row, plane);
      Expr isOwn =
          column()
              .outside(pool.integer(core.columns()))
              .or(row(row).outside(pool.integer(core.rows())))
              .or(plane.below(first))
              .not();
      body.add(
          group
              .store(stencil.to(), cell.index(), values.get(row))
              .guardedBy(isOwn.and(cell.isStored())));
    }
    Expr planes = stencil.deep().count();
    Expr steps =
        pool.apply(Op.MIN, planes.minus(first), first.like(STRETCH)).plus(1L + 2 * SWEEPS * reach);
    Expr stretches = pool.apply(Op.DIV, planes.plus(-1), planes.like(STRETCH)).plus(1);
    return new Kernel(
        List.of(
            stencil.across(),
            stencil.down(),
            group.repeat(stretch, stretches, List.of(), List.of())),
        List.of(group.repeat(step, steps, carried, body)),
        List.of(),
        core,
        group);
  }

  /**
   * The strip's values in a plane, which the step before has loaded so that none waits for them.
   */
  private List<Expr> prefetched(Expr plane) {
    List<Expr> values = new ArrayList<>();
    for (int row = 0; row < strip; row++) {
      values.add(
          delayed(load(stencil.from(), clamped(cell(row, plane.plus(1))), pool.truth(true))));
    }
    return values;
  }

  /** What an expression was in the step before. */
  private Expr delayed(Expr value) {
    Expr older = pool.variable(value.kind());
    carried.add(new Loop.Carried(older, value.like(0), value, pool.variable(value.kind())));
    return older;
  }

  /** For each cell of the strip, its values in the last planes, which end with the newest. */
  private List<List<Expr>> windows(List<Expr> newest) {
    List<List<Expr>> windows = new ArrayList<>();
    for (Expr value : newest) {
      List<Expr> window = new ArrayList<>(List.of(value));
      for (int age = 1; age <= 2 * reach; age++) {
        window.add(0, delayed(window.get(0)));
      }
      windows.add(window);
    }
    return windows;
  }

  /**
   * The strip's values in a plane after a sweep. Cells that it does not store to get other ones.
   */
  private List<Expr> sweep(List<List<Expr>> windows, Expr plane, List<Expr> otherwise) {
    for (int planes : sharedPlanes) {
      for (int row = 0; row < strip; row++) {
        Expr index = localIndex(new Stencil.Offset(0, row, planes));
        body.add(group.store(local, index, windows.get(row).get(reach + planes)));
      }
    }
    body.add(group.barrier());
    Map<Stencil.Offset, Expr> loaded = new HashMap<>();
    List<Expr> values = new ArrayList<>(otherwise);
    for (int row = 0; row < strip; row++) {
      int own = row;
      Cell cell = cell(row, plane);
      stencil.expand(
          cell.point(),
          cell.isPoint(),
          offset ->
              neighbour(
                  windows,
                  new Stencil.Offset(offset.columns(), own + offset.rows(), offset.planes()),
                  loaded),
          body::add,
          (guard, value) -> values.set(own, guard.choose(value, values.get(own))));
    }
    body.add(group.barrier());
    return values;
  }

  /** The values that the first sweep leaves in the cells that it does not store to. */
  private List<Expr> ofOutput(List<List<Expr>> input, Expr plane) {
    List<Expr> values = new ArrayList<>();
    for (int row = 0; row < strip; row++) {
      Cell cell = cell(row, plane);
      Expr old = load(stencil.to(), clamped(cell), blocking.swaps().and(cell.isStored().not()));
      values.add(blocking.swaps().choose(old, input.get(row).get(reach)));
    }
    return values;
  }

  /** An index that is safe to load from. It is the cell's own if any point reads that cell. */
  private Expr clamped(Cell cell) {
    return pool.apply(
        Op.MIN, pool.apply(Op.MAX, cell.index(), blocking.firstRead()), blocking.lastRead());
  }

  /** The value at a distance from the strip's first cell. */
  private Expr neighbour(
      List<List<Expr>> windows, Stencil.Offset at, Map<Stencil.Offset, Expr> loaded) {
    return at.columns() == 0 && at.rows() >= 0 && at.rows() < strip
        ? windows.get(at.rows()).get(reach + at.planes())
        : loaded.computeIfAbsent(at, key -> load(local, localIndex(at), pool.truth(true)));
  }

  private Expr localIndex(Stencil.Offset at) {
    long plane = sharedPlanes.indexOf(at.planes()) * ((long) strip * WorkGroup.SIZE + MARGIN);
    Expr top = group.row(COLUMNS).times(pool.integer(strip * COLUMNS)).plus(group.column(COLUMNS));
    return top.plus(MARGIN + plane + (long) at.rows() * COLUMNS + at.columns());
  }

  private Expr load(Memory memory, Expr index, Expr guard) {
    Access load = group.load(memory, index).guardedBy(guard);
    body.add(load);
    return load.value();
  }

  private Cell cell(int inStrip, Expr z) {
    Expr x = stencil.across().counter().plus(column());
    Expr y = stencil.down().counter().plus(row(inStrip));
    Substitution point =
        new Substitution()
            .put(stencil.across().counter(), x)
            .put(stencil.down().counter(), y)
            .put(stencil.deep().counter(), z);
    // As numbers, these conditions are combined without branches.
    Expr outside =
        pool.apply(
            Op.OR,
            pool.apply(Op.OR, beyond(x, stencil.across()), beyond(y, stencil.down())),
            beyond(z, stencil.deep()));
    Expr isPoint = outside.below(outside.like(0)).not();
    Expr index =
        stencil
            .origin(stencil.cell())
            .plus(x)
            .plus(y.times(stencil.pitch(stencil.cell())))
            .plus(z.times(stencil.planePitch(stencil.cell())));
    return new Cell(index, point, isPoint, isPoint.and(point.apply(stencil.stores())));
  }

  /** A number that is negative exactly if a counter is outside its axis. */
  private Expr beyond(Expr counter, Loop axis) {
    return pool.apply(Op.OR, counter, axis.count().plus(-1).minus(counter));
  }

  /** A thread's distance from the core's first column. */
  private Expr column() {
    return group.column(COLUMNS).plus((long) -SWEEPS * stencil.radius(Stencil.Offset::columns));
  }

  private Expr row(int inStrip) {
    Expr first = group.row(COLUMNS).times(pool.integer(strip));
    return first.plus(inStrip - (long) SWEEPS * stencil.radius(Stencil.Offset::rows));
  }
}
