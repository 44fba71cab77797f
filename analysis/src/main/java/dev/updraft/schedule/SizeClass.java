package dev.updraft.schedule;

import dev.updraft.bind.Binding;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.InnerFission;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The sizes of an entry, reduced to what the choice of a schedule depends on. Entries with equal
 * facts and equal size classes get the same {@link Schedule}. This is cheap and needs no open
 * device, so the program's thread can find the code for a new size without scheduling anything.
 *
 * @param pointsPerThread how many points a thread can take and still leave the device busy, rounded
 *     down to a power of 4
 * @param longLoops the counters of the long reductions, and of the long loops that store under a
 *     test, in a root too short to keep the device busy
 * @param shortLoops the trip counts of the inner loops that are worth unrolling, by their counters
 * @param sumsInBlocks whether its sums have the order of a {@link BlockedSum}
 * @param fusible the nests of a peeled iteration that are too small for a launch each
 */
public record SizeClass(
    int pointsPerThread,
    Set<Expr> longLoops,
    Map<Expr, Integer> shortLoops,
    boolean sumsInBlocks,
    FusibleNests fusible) {
  /** For code that is to serve any size. */
  public static final SizeClass ANY =
      new SizeClass(1, Set.of(), Map.of(), false, FusibleNests.NONE);

  private static final int MOST_POINTS_PER_THREAD = 64;

  public static SizeClass of(Plan plan, Binding binding, ScheduleThresholds thresholds) {
    double points = mostCollapsedPoints(plan, binding);
    int pointsPerThread = 1;
    while (pointsPerThread < MOST_POINTS_PER_THREAD
        && points >= 4.0 * pointsPerThread * thresholds.busyThreads()) {
      pointsPerThread *= 4;
    }
    FusibleNests fusible = FusibleNests.of(plan, binding);
    Set<Expr> longLoops = new HashSet<>();
    for (Phase phase : plan.phases()) {
      int trips = binding.extents().getOrDefault(phase.root().counter(), 1);
      for (Statement statement : phase.body()) {
        if (statement instanceof Loop loop
            && (!loop.carried().isEmpty() || storesUnderTest(loop))
            && !fusible.narrow().contains(phase.root().counter())
            && trips <= 2L * thresholds.busyThreads()
            && binding.extents().getOrDefault(loop.counter(), 0) >= thresholds.longLoop()) {
          longLoops.add(loop.counter());
        }
      }
    }
    return new SizeClass(
        pointsPerThread,
        longLoops,
        shortLoops(plan, binding, thresholds),
        BlockedSum.appliesTo(plan, binding),
        fusible);
  }

  private static boolean storesUnderTest(Loop loop) {
    return loop.body().stream()
        .anyMatch(
            one ->
                (one instanceof Loop || (one instanceof Access store && !store.isLoad()))
                    && !one.guard().isKnownAtEntry());
  }

  /** Whether its code is right for every size that is not summed in blocks, though maybe slow. */
  public boolean servesAnySize() {
    return shortLoops.isEmpty() && !sumsInBlocks;
  }

  /** A class whose code serves more sizes, because no trip count is fixed in it. */
  public SizeClass withoutShortLoops() {
    return new SizeClass(pointsPerThread, longLoops, Map.of(), sumsInBlocks, fusible);
  }

  /** The points of the largest phase that has several axes, as only such a phase can be tiled. */
  private static double mostCollapsedPoints(Plan plan, Binding binding) {
    double most = 0;
    // A peeled iteration often has new sizes in each entry, so its phases are not split further.
    List<Phase> phases =
        plan.isPeeled() ? plan.phases() : InnerFission.of(plan, binding.variant().parallel());
    for (Phase phase : phases) {
      double points = binding.extents().getOrDefault(phase.root().counter(), 1);
      for (Loop loop : phase.candidates()) {
        points *= binding.extents().getOrDefault(loop.counter(), 1);
        most = Math.max(most, points);
      }
    }
    return most;
  }

  private static Map<Expr, Integer> shortLoops(
      Plan plan, Binding binding, ScheduleThresholds thresholds) {
    // In a transformed nest, trip counts differ from one launch of a kernel to the next.
    if (plan.restructuring() != null || binding.work() < thresholds.unrollingWork()) {
      return Map.of();
    }
    Map<Expr, Integer> trips = new HashMap<>();
    for (Loop loop : Statements.all(plan.root().body(), Loop.class)) {
      Integer extent = binding.extents().get(loop.counter());
      if (extent != null
          && extent <= thresholds.shortLoop()
          && loop.count().isKnownAtEntry()
          && !binding.variant().parallel().contains(loop.counter())) {
        trips.put(loop.counter(), extent);
      }
    }
    return trips;
  }
}
