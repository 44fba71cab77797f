package dev.updraft.schedule;

import dev.updraft.ir.Expr;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a plan runs on a device. {@link Scheduler} chooses it, and {@link KernelBuilder} applies it.
 * It names loops by their counters and holds no code, so equal schedules can share their kernels.
 *
 * @param nests one for each kernel, in the order in which they are launched
 * @param timeTile how several launches of the only kernel become one, or null if they cannot
 */
public record Schedule(List<NestSchedule> nests, @Nullable TimeTile timeTile) {

  /**
   * How one phase of the plan becomes a kernel.
   *
   * @param phase its index in {@link KernelBuilder#phases}
   * @param axes the loops that get a thread for each iteration, the root among them. Neighbouring
   *     threads differ in the first. All other loops run in order within a thread
   * @param unrolled the loops whose trip counts become these constants, so that the device's
   *     compiler unrolls them
   */
  public record NestSchedule(
      int phase, List<Expr> axes, Map<Expr, Integer> unrolled, ThreadMapping mapping) {
    @Override
    public String toString() {
      List<Integer> trips = unrolled.values().stream().sorted().toList();
      return "axes " + axes + (trips.isEmpty() ? "" : ", unrolling by " + trips) + ", " + mapping;
    }
  }

  /** How the points of the axes are given to threads. */
  public sealed interface ThreadMapping {}

  /** Each thread computes one point at a time. */
  public record PointPerThread() implements ThreadMapping {
    @Override
    public String toString() {
      return "one point per thread";
    }
  }

  /** Each work-group is one thread, which adds up a block of a {@link BlockedSum}. */
  public record BlockPerThread() implements ThreadMapping {
    @Override
    public String toString() {
      return "one block of a sum per thread";
    }
  }

  /** Each thread computes a tile of points, as {@link UnrollAndJam} describes. */
  public record RegisterTile(Tile tile) implements ThreadMapping {
    @Override
    public String toString() {
      return "register tiling " + tile;
    }
  }

  /**
   * A work-group stages the operands of a loop, as {@link LocalMemoryTiling} describes.
   *
   * @param perThread the points of each thread
   */
  public record LocalTile(Expr loop, Tile perThread) implements ThreadMapping {
    @Override
    public String toString() {
      return "local-memory tiling " + perThread;
    }
  }

  /**
   * Several threads share the reductions of each point, as {@link CooperativeReduction} describes.
   *
   * @param threadsPerPoint a power of two, up to the size of a work-group
   * @param batchLength the iterations whose terms are in local memory at one time
   * @param alongRows whether neighbouring threads take neighbouring iterations, rather than points
   * @param anyOrder whether floating-point sums may be reordered
   */
  public record SharedReduction(
      Set<Expr> loops, int threadsPerPoint, int batchLength, boolean alongRows, boolean anyOrder)
      implements ThreadMapping {
    @Override
    public String toString() {
      return "cooperative reduction in batches of " + batchLength;
    }
  }

  /** Each lane of some loops' accumulators has a thread, as {@link LaneThreads} describes. */
  public record LanePerThread(Set<Expr> loops, int lanes) implements ThreadMapping {
    @Override
    public String toString() {
      return "one thread for each of " + lanes + " lanes";
    }
  }

  /**
   * A work-group shares the tests of a loop, as {@link Compaction} describes.
   *
   * @param sharesRow whether it has a row of points, rather than one
   */
  public record CompactedStrips(Expr loop, boolean sharesRow) implements ThreadMapping {
    @Override
    public String toString() {
      return "compaction for " + (sharesRow ? "a row of points" : "one point");
    }
  }

  /** Each thread computes one point, and runs a loop in batches as {@link SequentialJam} says. */
  public record JammedIterations(Expr loop, int factor) implements ThreadMapping {
    @Override
    public String toString() {
      return "one point per thread, with " + factor + " iterations jammed";
    }
  }

  /**
   * A work-group runs several phases in a row, as {@link KernelFusion} describes. Only the parts
   * have axes.
   *
   * @param byIteration whether each iteration of their common root has a work-group of its own
   */
  public record Fused(List<NestSchedule> parts, boolean byIteration) implements ThreadMapping {
    @Override
    public String toString() {
      String groups = byIteration ? "a work-group for each iteration" : "one work-group";
      return "kernel fusion of " + parts.size() + " phases in " + groups;
    }
  }

  /**
   * One kernel runs several sweeps of a stencil, as {@link TemporalBlocking} describes.
   *
   * @param rowsPerThread the cells of one column that each thread computes
   */
  public record TimeTile(int sweeps, int rowsPerThread) {
    @Override
    public String toString() {
      return "temporal blocking of " + sweeps + " sweeps";
    }
  }
}
