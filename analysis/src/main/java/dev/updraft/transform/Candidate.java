package dev.updraft.transform;

import dev.updraft.bind.WorkProfile;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One way to run some statements, with its cost for the sample.
 *
 * @param span the operations on the longest chain, given as many threads as a GPU has
 * @param kernels how many kernels it starts
 */
record Candidate(
    List<ScheduleTree> tree,
    List<Legality> legality,
    Set<Restructuring.Transformation> applied,
    double span,
    double kernels) {
  static final Candidate NOTHING = new Candidate(List.of(), List.of(), Set.of(), 0, 0);

  private static final double THREADS = 100_000;

  /**
   * The operations that a kernel's start counts as. That is far too few, because a plan serves all
   * sizes and matters for the large ones. Placement decides whether it pays at each size.
   */
  private static final double PER_KERNEL = 100;

  static Candidate of(ScheduleTree.ParallelNest nest, List<WorkProfile.Part> parts) {
    double span = 0;
    double kernels = 0;
    for (WorkProfile.Part part : parts) {
      span += part.runs() * part.work() / Math.min(THREADS, part.points());
      kernels += part.runs();
    }
    // Loads and checks on their own move into the kernels that need them, or prove needless.
    boolean isLight =
        Statements.written(nest.root().body()).isEmpty()
            && Statements.all(nest.root().body(), Loop.class).isEmpty();
    return new Candidate(List.of(nest), List.of(), Set.of(), span, isLight ? 0 : kernels);
  }

  double cost() {
    return span + PER_KERNEL * kernels;
  }

  Candidate then(Candidate next) {
    Set<Restructuring.Transformation> all = EnumSet.noneOf(Restructuring.Transformation.class);
    all.addAll(applied);
    all.addAll(next.applied);
    return new Candidate(
        LoopCode.concat(tree, next.tree),
        LoopCode.concat(legality, next.legality),
        all,
        span + next.span,
        kernels + next.kernels);
  }

  Candidate by(Restructuring.Transformation transformation, List<Legality> conditions) {
    return then(new Candidate(List.of(), conditions, Set.of(transformation), 0, 0));
  }

  /** This as the body of a loop on the host. Its cost counts all iterations already. */
  Candidate repeated(Loop loop) {
    ScheduleTree sequential =
        new ScheduleTree.SequentialLoop(loop.with(List.of(), List.of()), tree);
    return new Candidate(List.of(sequential), legality, applied, span, kernels);
  }

  /** The cheaper one, and this one if they cost the same. */
  Candidate or(Optional<Candidate> other) {
    return other.filter(one -> one.cost() < cost()).orElse(this);
  }
}
