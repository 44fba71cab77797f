package dev.updraft.schedule;

import dev.updraft.bind.OperationCount;
import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Pass;
import dev.updraft.ir.PassObserver;
import java.util.Optional;

/**
 * Runs several sweeps of a {@link Stencil} in one kernel, where the grids swap roles after each or
 * the result is copied back. Each work-group takes a patch of the grid. Each sweep invalidates more
 * of the halo at its edge, so patches overlap, and only their cores are stored.
 *
 * <p>The number of sweeps is odd, and the kernel stores only the grid that the last one writes. The
 * other grid is left as it was, and is right again after one more sweep or copy.
 */
public final class TemporalBlocking {
  /** The halo is computed by several work-groups, which pays only where a cell is cheap. */
  private static final int MOST_OPERATIONS = 100;

  private final Stencil stencil;
  private final Schedule.TimeTile tile;
  private final PassObserver observer;
  private final Exprs pool;

  TemporalBlocking(Stencil stencil, Schedule.TimeTile tile, PassObserver observer) {
    this.stencil = stencil;
    this.tile = tile;
    this.observer = observer;
    pool = stencil.cell().pool();
  }

  /** Empty if no patch that fits local memory would be at least half core. */
  static Optional<Schedule.TimeTile> largestTile(Stencil stencil, int localBytes) {
    if (OperationCount.ofIteration(stencil.across().withBody(stencil.kernel().body()))
        > MOST_OPERATIONS) {
      return Optional.empty();
    }
    return stencil.isVolume()
        ? PlaneSweeps.largestTile(stencil, localBytes)
        : PatchSweeps.largestTile(stencil, localBytes);
  }

  public Stencil stencil() {
    return stencil;
  }

  public Schedule.TimeTile tile() {
    return tile;
  }

  /** The first index that a sweep may read, which is to be defined at entry. */
  public Expr firstRead() {
    return pool.parameter("firstRead");
  }

  /** The last index that a sweep may read, which is to be defined at entry. */
  public Expr lastRead() {
    return pool.parameter("lastRead");
  }

  /**
   * Whether each sweep is followed by a copy of its result back to its input, which is to be
   * defined at entry. The cells that no sweep stores to then always have the input's values.
   */
  public Expr isCopiedBack() {
    return pool.parameter("isCopiedBack");
  }

  /** What must hold at entry: both grids have one shape, in which no two cells share an index. */
  public Expr precondition() {
    Expr same = stencil.origin(stencil.cell()).equalTo(stencil.origin(stencil.centre()));
    for (Loop axis : stencil.kernel().axes()) {
      Expr stride = Polynomial.stride(stencil.cell(), axis.counter());
      same = same.and(stride.equalTo(Polynomial.stride(stencil.centre(), axis.counter())));
    }
    return same.and(
        stencil.isVolume() ? PlaneSweeps.fits(stencil) : PatchSweeps.fits(stencil, tile));
  }

  /** The trips of its axes are known at entry. */
  public Kernel kernel() {
    Kernel kernel =
        stencil.isVolume() ? new PlaneSweeps(this).kernel() : new PatchSweeps(this).kernel();
    observer.after(Pass.TEMPORAL_BLOCKING, kernel);
    return kernel;
  }

  /** Whether both grids have an index on the device. */
  Expr isRead(Expr index) {
    return index.below(firstRead()).or(lastRead().below(index)).not();
  }

  Expr swaps() {
    return isCopiedBack().equalTo(pool.integer(0));
  }
}
