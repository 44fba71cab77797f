package dev.updraft.schedule;

import dev.updraft.bind.Variant;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Pass;
import dev.updraft.ir.PassObserver;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.optimise.Hoisting;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies a {@link Schedule} to a plan. The order of the transformations is in {@link #kernel}. */
public final class KernelBuilder {
  private final Plan plan;
  private final Variant variant;
  private final PassObserver observer;
  private @Nullable List<Phase> phases;

  public KernelBuilder(Plan plan, Variant variant, PassObserver observer) {
    this.plan = plan;
    this.variant = variant;
    this.observer = observer;
  }

  /** The kernel for so many threads of the host. Only the root is an axis. */
  public Kernel forThreads(Loop root, int threads) {
    Kernel kernel = removeProvedChecks(untransformed(root, root.body(), true));
    Kernel tiled = HostTiling.apply(kernel, variant, threads);
    return tiled.withBody(Unswitching.apply(tiled.body()));
  }

  /** The kernels for a device, to be launched one after the other. */
  public List<Kernel> kernels(Schedule schedule) {
    return schedule.nests().stream().map(this::kernel).toList();
  }

  /**
   * The temporal blocking of a schedule that has one. Its kernel is large and seldom needed, so it
   * is not built until it is asked for.
   *
   * @param kernels what {@link #kernels} has made of the schedule
   */
  public Optional<TemporalBlocking> temporalBlocking(Schedule schedule, List<Kernel> kernels) {
    return Optional.ofNullable(schedule.timeTile())
        .map(
            tile -> new TemporalBlocking(Stencil.of(kernels.get(0)).orElseThrow(), tile, observer));
  }

  /** The phases that {@link Schedule.NestSchedule#phase} counts. */
  List<Phase> phases() {
    if (phases == null) {
      phases = variant.phases(plan);
    }
    return phases;
  }

  Kernel kernel(Schedule.NestSchedule nest) {
    Phase phase = phases().get(nest.phase());
    if (nest.mapping() instanceof Schedule.Fused fused) {
      List<Kernel> parts = fused.parts().stream().map(this::kernel).toList();
      return shown(
          Pass.KERNEL_FUSION,
          fused.byIteration()
              ? KernelFusion.byIteration(phase.root(), parts)
              : KernelFusion.inOneGroup(parts));
    }
    Kernel kernel = untransformed(phase.root(), phase.body(), nest.phase() == phases().size() - 1);
    kernel = shown(Pass.REMOVE_CHECKS, removeProvedChecks(kernel));
    if (!nest.unrolled().isEmpty()) {
      kernel = shown(Pass.UNROLL, fixTripCounts(kernel, nest.unrolled()));
    }
    kernel = shown(Pass.COLLAPSE, Collapse.apply(kernel, nest.axes()));
    kernel = shown(Pass.KERNEL_HOIST, kernel.withBody(Hoisting.everywhere(kernel.body())));
    if (nest.mapping() instanceof Schedule.RegisterTile registers) {
      kernel = shown(Pass.REGISTER_TILING, UnrollAndJam.apply(kernel, registers.tile()));
    } else if (nest.mapping() instanceof Schedule.LocalTile local) {
      kernel = shown(Pass.LOCAL_MEMORY_TILING, LocalMemoryTiling.apply(kernel, local));
    } else if (nest.mapping() instanceof Schedule.SharedReduction shared) {
      kernel = shown(Pass.COOPERATIVE_REDUCTION, CooperativeReduction.apply(kernel, shared));
    } else if (nest.mapping() instanceof Schedule.LanePerThread lanes) {
      kernel = shown(Pass.LANE_THREADS, LaneThreads.apply(kernel, lanes));
    } else if (nest.mapping() instanceof Schedule.CompactedStrips tests) {
      kernel = shown(Pass.COMPACTION, Compaction.apply(kernel, tests));
    } else if (nest.mapping() instanceof Schedule.JammedIterations jammed) {
      kernel = shown(Pass.SEQUENTIAL_JAM, SequentialJam.apply(kernel, jammed));
    } else if (nest.mapping() instanceof Schedule.BlockPerThread) {
      kernel = new Kernel(kernel.axes(), kernel.body(), kernel.sums(), Tile.POINT, null, true);
    }
    return kernel;
  }

  private Kernel shown(Pass pass, Kernel kernel) {
    observer.after(pass, kernel);
    return kernel;
  }

  private static Kernel untransformed(Loop root, List<Statement> body, boolean isLast) {
    List<Loop.Carried> sums = isLast ? root.carried() : List.of();
    return new Kernel(List.of(root), body, sums, Tile.POINT, null);
  }

  private Kernel removeProvedChecks(Kernel kernel) {
    return kernel.withBody(
        Statements.rewrite(
            kernel.body(),
            statement ->
                statement instanceof Fault && !variant.possible().contains(statement)
                    ? List.of()
                    : List.of(statement)));
  }

  private static Kernel fixTripCounts(Kernel kernel, Map<Expr, Integer> trips) {
    return kernel.withBody(
        Statements.rewrite(
            kernel.body(),
            statement -> {
              if (statement instanceof Loop loop) {
                Integer fixed = trips.get(loop.counter());
                return List.of(fixed == null ? loop : loop.withTrips(loop.counter().like(fixed)));
              }
              return List.of(statement);
            }));
  }
}
