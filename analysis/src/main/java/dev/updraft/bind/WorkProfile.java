package dev.updraft.bind;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * How the work of a transformed nest is divided among its kernels, from which its time can be
 * guessed before it has run. Work is counted as {@link OperationCount} does.
 *
 * @param original the work of the nest as it was written
 * @param temporaryElements the size of the arrays that the transformations have added
 */
public record WorkProfile(List<Part> parts, double original, double temporaryElements) {
  /**
   * From so many values that an inner loop carries, a GPU may give each a thread. Fewer are served
   * as well by threads that share the terms of one sum.
   */
  public static final int FEWEST_LANES = 8;

  /** The time of an iteration with next to no work says little of the others. */
  private static final double MOST_GROWTH = 10;

  /**
   * Some runs of one kernel that are about alike.
   *
   * @param root the counter of its parallel loop
   * @param work of one run
   * @param trips the iterations of the parallel loop in one run
   * @param points the iterations that one run can execute at once
   */
  public record Part(Expr root, double runs, double work, double trips, double points) {}

  static WorkProfile of(
      Loop original, Restructuring restructuring, Variant variant, ToLongFunction<Expr> entry) {
    WorkSampler sampler = new WorkSampler(entry);
    List<Part> parts = new ArrayList<>();
    sampler.sample(restructuring.tree(), 1, variant.parallel(), parts);
    Set<Expr> idle = new HashSet<>();
    for (ScheduleTree.ParallelNest nest : ScheduleTree.nests(restructuring.launched())) {
      if (variant.isIdle(nest.root().body())) {
        idle.add(nest.root().counter());
      }
    }
    parts.removeIf(part -> idle.contains(part.root()));
    double temporary =
        ScheduleTree.nests(restructuring.tree()).stream()
            .flatMap(nest -> Statements.written(nest.root().body()).stream())
            .filter(memory -> memory.storage() == Memory.Storage.SCRATCH)
            .distinct()
            .mapToDouble(memory -> elements(memory, entry))
            .sum();
    return new WorkProfile(parts, Math.max(1, sampler.work(original, Set.of())), temporary);
  }

  /** The kernels of a nest within some sequential loops, with these inner loops parallel. */
  public static List<Part> parts(
      List<Loop> around,
      ScheduleTree.ParallelNest nest,
      Set<Expr> parallel,
      ToLongFunction<Expr> entry) {
    ScheduleTree tree = nest;
    for (int i = around.size() - 1; i >= 0; i--) {
      tree = new ScheduleTree.SequentialLoop(around.get(i), List.of(tree));
    }
    List<Part> parts = new ArrayList<>();
    new WorkSampler(entry).sample(List.of(tree), 1, parallel, parts);
    return parts;
  }

  /**
   * How many times as much work the average iteration of a loop has as its first. That is about a
   * half for a triangle that shrinks.
   */
  public static double growth(Loop loop, ToLongFunction<Expr> entry) {
    if (!WorkSampler.innerBoundsUse(loop)) {
      return 1;
    }
    WorkSampler sampler = new WorkSampler(entry);
    double mean = sampler.work(loop, Set.of()) / Math.max(1, entry.applyAsLong(loop.count()));
    double first = sampler.work(loop.withTrips(loop.counter().like(1)), Set.of());
    return Math.min(MOST_GROWTH, mean / Math.max(1, first));
  }

  /** The work of an average run of a parallel nest, which is named by its root's counter. */
  public double workOfOneRun(Expr root) {
    double work = 0;
    double runs = 0;
    for (Part part : parts) {
      if (part.root().equals(root)) {
        work += part.runs() * part.work();
        runs += part.runs();
      }
    }
    return runs == 0 ? 0 : work / runs;
  }

  static double elements(Memory memory, ToLongFunction<Expr> entry) {
    double elements = 1;
    for (Expr extent : memory.extents()) {
      elements *= extent.isConstant() ? extent.bits() : entry.applyAsLong(extent);
    }
    return elements;
  }
}
