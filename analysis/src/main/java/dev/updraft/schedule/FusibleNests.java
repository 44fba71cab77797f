package dev.updraft.schedule;

import dev.updraft.bind.Binding;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import dev.updraft.plan.ScheduleTree;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * The nests of a peeled iteration whose sizes suit a {@link KernelFusion}, by the counters of their
 * roots.
 *
 * @param small those that one work-group runs about as fast as the whole device
 * @param narrow those for which that holds of each iteration, and that have few of them
 */
public record FusibleNests(Set<Expr> small, Set<Expr> narrow) {
  public static final FusibleNests NONE = new FusibleNests(Set.of(), Set.of());

  private static final int MOST_POINTS = 16 * WorkGroup.SIZE;
  private static final int MOST_TRIPS_WITHIN_POINT = 4;
  private static final int MOST_ITERATIONS = 256;
  private static final int MOST_POINTS_OF_ITERATION = 4 * WorkGroup.SIZE;

  static FusibleNests of(Plan plan, Binding binding) {
    if (!plan.isPeeled()) {
      return NONE;
    }
    Set<Expr> small = new HashSet<>();
    Set<Expr> narrow = new HashSet<>();
    for (ScheduleTree.ParallelNest nest :
        ScheduleTree.nests(Objects.requireNonNull(plan.restructuring()).launched())) {
      Expr root = nest.root().counter();
      int trips = binding.extents().getOrDefault(root, 1);
      double within = mostTrips(nest.root().body(), binding);
      if (trips <= MOST_ITERATIONS && hasShortAxes(nest, binding)) {
        narrow.add(root);
      } else if (nest.isSerial()
          || (within <= MOST_TRIPS_WITHIN_POINT && trips * within <= MOST_POINTS)) {
        small.add(root);
      }
    }
    return new FusibleNests(small, narrow);
  }

  private static double mostTrips(List<Statement> body, Binding binding) {
    double most = 1;
    for (Statement statement : body) {
      if (statement instanceof Loop loop && most <= MOST_TRIPS_WITHIN_POINT) {
        int trips = binding.extents().getOrDefault(loop.counter(), Integer.MAX_VALUE);
        most = Math.max(most, trips * mostTrips(loop.body(), binding));
      }
    }
    return most;
  }

  private static boolean hasShortAxes(ScheduleTree.ParallelNest nest, Binding binding) {
    for (Phase phase : nest.phases()) {
      for (Loop loop : phase.candidates()) {
        if (binding.extents().getOrDefault(loop.counter(), 1) > MOST_POINTS_OF_ITERATION) {
          return false;
        }
      }
    }
    return nest.phases().size() > 1;
  }
}
