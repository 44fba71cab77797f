package dev.updraft.plan;

import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The order in which a transformed nest runs: parallel nests, one after the other, within loops
 * that the host repeats. Read from top to bottom, with each loop in order, it is a program that
 * computes what the original nest does.
 */
public sealed interface ScheduleTree {
  /** The same tree with every expression mapped. */
  ScheduleTree map(UnaryOperator<Expr> mapping);

  /**
   * A loop that the host runs, starting the kernels of its body in each iteration.
   *
   * @param loop has no body of its own. Its trips depend only on values at entry and on the
   *     counters of the sequential loops around it
   */
  record SequentialLoop(Loop loop, List<ScheduleTree> body) implements ScheduleTree {
    @Override
    public SequentialLoop map(UnaryOperator<Expr> mapping) {
      return new SequentialLoop(
          loop.map(mapping), body.stream().map(node -> node.map(mapping)).toList());
    }
  }

  /**
   * A loop whose iterations run in any order. A serial step is such a loop with one iteration.
   *
   * @param root carries no values, and the host can compute its trips
   * @param onThreads the same work, in the order that suits the caches of a CPU
   * @param disjoint the memories of which a transformation has made sure that no two iterations
   *     share an element, where the dependence test could not tell
   * @param usualTrips about how often inner loops whose bounds are data repeat, by their counters
   */
  record ParallelNest(
      Loop root,
      List<Phase> phases,
      Loop onThreads,
      Set<Memory> disjoint,
      Map<Expr, Expr> usualTrips)
      implements ScheduleTree {

    /** A nest whose body is still in one phase. */
    public static ParallelNest of(Loop root) {
      return new ParallelNest(
          root, List.of(new Phase(root, root.body(), List.of())), root, Set.of(), Map.of());
    }

    /** The parameter for the number of the host's threads, which {@link #onThreads} may use. */
    public static Expr threads(Exprs pool) {
      return pool.parameter("threads");
    }

    public boolean isSerial() {
      return root.count().is(1);
    }

    /** The parameter for the most trips that the root has, which sizes the memory of its phases. */
    public Expr capacity() {
      return root.counter().pool().parameter("capacity" + root.counter().id());
    }

    /** The nest with its body split into phases whose inner loops may get threads too. */
    public ParallelNest inPhases(Promises promises) {
      if (isSerial()) {
        return this;
      }
      Loop sized = root.withTrips(capacity());
      List<Phase> split =
          Fission.of(sized, ReductionLoop.of(sized, false), promises).stream()
              .map(phase -> new Phase(root, phase.body(), phase.candidates()))
              .toList();
      return new ParallelNest(root, split, onThreads, disjoint, usualTrips);
    }

    public ParallelNest withOnThreads(Loop other) {
      return new ParallelNest(root, phases, other, disjoint, usualTrips);
    }

    public ParallelNest withDisjoint(Set<Memory> memories, Map<Expr, Expr> trips) {
      return new ParallelNest(root, phases, onThreads, memories, trips);
    }

    /** The nest with more statements around each iteration, and again in one phase. */
    public ParallelNest between(List<Statement> before, List<Statement> after) {
      UnaryOperator<Loop> longer =
          loop ->
              loop.withBody(Stream.of(before, loop.body(), after).flatMap(List::stream).toList());
      return of(longer.apply(root))
          .withOnThreads(longer.apply(onThreads))
          .withDisjoint(disjoint, usualTrips);
    }

    @Override
    public ParallelNest map(UnaryOperator<Expr> mapping) {
      return new ParallelNest(
          root.map(mapping),
          phases.stream().map(phase -> phase.map(mapping)).toList(),
          onThreads.map(mapping),
          disjoint,
          usualTrips);
    }
  }

  /** The parallel nests of some trees, in the order of the code. */
  static List<ParallelNest> nests(List<ScheduleTree> trees) {
    List<ParallelNest> nests = new ArrayList<>();
    for (ScheduleTree tree : trees) {
      if (tree instanceof SequentialLoop sequential) {
        nests.addAll(nests(sequential.body()));
      } else {
        nests.add((ParallelNest) tree);
      }
    }
    return nests;
  }

  /** The sequential loops of some trees, each before those within it. */
  static List<Loop> sequentialLoops(List<ScheduleTree> trees) {
    List<Loop> loops = new ArrayList<>();
    for (ScheduleTree tree : trees) {
      if (tree instanceof SequentialLoop sequential) {
        loops.add(sequential.loop());
        loops.addAll(sequentialLoops(sequential.body()));
      }
    }
    return loops;
  }
}
