package dev.updraft.schedule;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The {@link TemporalBlocking} of a grid with one or two dimensions. A work-group keeps a patch of
 * both grids in local memory.
 *
 * <p>A patch of a grid with one dimension is a stretch of it, folded into rows as wide as the
 * work-group.
 */
final class PatchSweeps {
  private static final int COLUMNS = 64;
  private static final int STRIPS = WorkGroup.SIZE / COLUMNS;
  private static final int MOST_SWEEPS = 5;
  private static final int MOST_SWEEPS_OF_A_LINE = 9;

  /** Room before and after a patch, for the loads of its outermost cells. */
  private static final int MARGIN = 2 * COLUMNS + 2;

  /** A cell of the patch: its index in local memory and in both grids, and its point. */
  private record PatchCell(Expr local, Expr index, Substitution point, Expr isPoint) {}

  private final Stencil stencil;
  private final Schedule.TimeTile tile;
  private final TemporalBlocking blocking;
  private final Exprs pool;
  private final WorkGroup group;
  private final int sweeps;
  private final int rowsPerStrip;
  private final int width;
  private final int half;
  private final Memory patch;

  PatchSweeps(TemporalBlocking blocking) {
    this.blocking = blocking;
    stencil = blocking.stencil();
    tile = blocking.tile();
    sweeps = tile.sweeps();
    rowsPerStrip = tile.rowsPerThread();
    pool = stencil.cell().pool();
    group = WorkGroup.of(pool);
    width = stencil.isLine() ? WorkGroup.SIZE : COLUMNS;
    half = half(tile);
    patch = group.local(stencil.to().element(), 2 * half + MARGIN);
  }

  /** The patch that fills local memory, with as many sweeps as leave half of it for its core. */
  static Optional<Schedule.TimeTile> largestTile(Stencil stencil, int localBytes) {
    int bytes = Math.max(Integer.BYTES, stencil.to().element().bytes());
    int rows = (localBytes / bytes - 3 * MARGIN) / 2 / WorkGroup.SIZE;
    int most = stencil.isLine() ? MOST_SWEEPS_OF_A_LINE : MOST_SWEEPS;
    for (int sweeps = most; sweeps > 1 && rows > 0; sweeps -= 2) {
      Schedule.TimeTile tile = new Schedule.TimeTile(sweeps, rows);
      if (2 * core(stencil, tile).size() >= rows * WorkGroup.SIZE) {
        return Optional.of(tile);
      }
    }
    return Optional.empty();
  }

  /** Whether no two cells of a patch share an index. */
  static Expr fits(Stencil stencil, Schedule.TimeTile tile) {
    if (stencil.isLine()) {
      Expr origin = stencil.origin(stencil.cell());
      Expr end = origin.as(Kind.LONG).plus(stencil.across().count().as(Kind.LONG)).plus(half(tile));
      return end.below(end.like(Integer.MAX_VALUE));
    }
    Expr pitch = stencil.pitch(stencil.cell());
    Expr rows = stencil.down().count().as(Kind.LONG).plus(2L * COLUMNS);
    return pitch
        .below(stencil.across().count())
        .not()
        .and(pitch.below(pitch.like(COLUMNS)).not())
        .and(rows.times(pitch.as(Kind.LONG)).below(rows.like(Integer.MAX_VALUE)));
  }

  /** The elements of local memory that one grid takes. */
  private static int half(Schedule.TimeTile tile) {
    return tile.rowsPerThread() * WorkGroup.SIZE + MARGIN;
  }

  Kernel kernel() {
    Tile core = core(stencil, tile);
    List<PatchCell> strip = IntStream.range(0, rowsPerStrip).mapToObj(this::cell).toList();
    List<Statement> body = new ArrayList<>(fill(strip));
    Expr sweep = pool.variable(Kind.INT);
    body.add(group.repeat(sweep, sweep.like(sweeps), List.of(), sweep(strip, sweep)));
    for (int row = 0; row < rowsPerStrip; row++) {
      PatchCell cell = strip.get(row);
      Access result = group.load(patch, cell.local().plus(half));
      Expr isOwn =
          stencil.isLine()
              ? WorkGroup.hasAmong(
                  column().plus((long) row * width), core.columns(), stencil.across())
              : WorkGroup.hasAmong(column(), core.columns(), stencil.across())
                  .and(WorkGroup.hasAmong(row(row), core.rows(), stencil.down()));
      body.add(result);
      body.add(
          group
              .store(stencil.to(), cell.index(), result.value())
              .guardedBy(isOwn.and(isStored(cell))));
    }
    body.add(group.barrier());
    return new Kernel(stencil.kernel().axes(), body, List.of(), core, group);
  }

  /** The cells of a patch that are still right after the last sweep. */
  private static Tile core(Stencil stencil, Schedule.TimeTile tile) {
    int halo = 2 * tile.sweeps() * stencil.radius(Stencil.Offset::columns);
    if (stencil.isLine()) {
      return new Tile(tile.rowsPerThread() * WorkGroup.SIZE - halo, 1);
    }
    return new Tile(
        COLUMNS - halo,
        tile.rowsPerThread() * STRIPS - 2 * tile.sweeps() * stencil.radius(Stencil.Offset::rows));
  }

  /** A thread's distance from the core's first column. */
  private Expr column() {
    return group.column(width).plus(-sweeps * stencil.radius(Stencil.Offset::columns));
  }

  private Expr row(int inStrip) {
    Expr first = group.row(COLUMNS).times(pool.integer(rowsPerStrip));
    return first.plus(inStrip - sweeps * stencil.radius(Stencil.Offset::rows));
  }

  /** A column past either end of a row is a cell of the neighbouring row, as in the array. */
  private PatchCell cell(int inStrip) {
    if (stencil.isLine()) {
      return cellOfLine(inStrip);
    }
    Expr pitch = stencil.pitch(stencil.cell());
    Expr column = stencil.across().counter().plus(column());
    Expr wraps =
        column
            .below(column.like(0))
            .choose(column.like(-1), column.below(pitch).choose(column.like(0), column.like(1)));
    Expr x = column.minus(wraps.times(pitch));
    Expr y = stencil.down().counter().plus(row(0)).plus(wraps).plus(inStrip);
    Expr top = group.row(COLUMNS).times(x.like(rowsPerStrip * COLUMNS)).plus(group.column(COLUMNS));
    return new PatchCell(
        top.plus(MARGIN + inStrip * COLUMNS),
        stencil.origin(stencil.cell()).plus(x).plus(y.times(pitch)),
        new Substitution().put(stencil.across().counter(), x).put(stencil.down().counter(), y),
        x.below(stencil.across().count()).and(y.outside(stencil.down().count()).not()));
  }

  private PatchCell cellOfLine(int inStrip) {
    Expr x = stencil.across().counter().plus(column()).plus((long) inStrip * width);
    return new PatchCell(
        group.column(width).plus(MARGIN + (long) inStrip * width),
        stencil.origin(stencil.cell()).plus(x),
        new Substitution().put(stencil.across().counter(), x),
        x.outside(stencil.across().count()).not());
  }

  private Expr isStored(PatchCell cell) {
    return cell.isPoint().and(cell.point().apply(stencil.stores()));
  }

  /** Cells that no sweep stores to keep a value of their own in each grid, if the grids swap. */
  private List<Statement> fill(List<PatchCell> strip) {
    List<Statement> loads = new ArrayList<>();
    List<Statement> stores = new ArrayList<>();
    for (PatchCell cell : strip) {
      Expr isRead = blocking.isRead(cell.index());
      Access even = group.load(stencil.from(), cell.index()).guardedBy(isRead);
      Expr isFixed = isRead.and(isStored(cell).not());
      Expr swaps = blocking.swaps();
      Access odd = group.load(stencil.to(), cell.index()).guardedBy(isFixed.and(swaps));
      Expr fixed = swaps.choose(odd.value(), even.value());
      loads.add(even);
      stores.add(group.store(patch, cell.local(), even.value()));
      stores.add(odd);
      stores.add(group.store(patch, cell.local().plus(half), fixed).guardedBy(isFixed));
    }
    loads.addAll(stores);
    loads.add(group.barrier());
    return loads;
  }

  /** A thread loads each cell around its strip once, and before it stores any. */
  private List<Statement> sweep(List<PatchCell> strip, Expr sweep) {
    Expr source = pool.apply(Op.AND, sweep, sweep.like(1)).times(sweep.like(half));
    Expr top = strip.get(0).local();
    Expr from = top.plus(source);
    Expr to = top.plus(half).minus(source);
    Map<Integer, Access> loads = new TreeMap<>();
    List<Statement> rest = new ArrayList<>();
    for (int row = 0; row < rowsPerStrip; row++) {
      PatchCell cell = cell(row);
      int start = row * width;
      stencil.expand(
          cell.point(),
          cell.isPoint(),
          offset ->
              loads
                  .computeIfAbsent(
                      start + offset.rows() * width + offset.columns(),
                      at -> group.load(patch, from.plus(at)))
                  .value(),
          rest::add,
          (guard, value) -> rest.add(group.store(patch, to.plus(start), value).guardedBy(guard)));
    }
    List<Statement> all = new ArrayList<>(loads.values());
    all.addAll(rest);
    all.add(group.barrier());
    return all;
  }
}
