package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * All of a binding that shows in the code, so equal variants run the same kernels.
 *
 * @param unproved the accesses whose subscripts must be checked
 * @param possible the faults that may happen
 * @param spread the counters of the inner loops that get a thread per iteration
 * @param masked the memories whose stores must be recorded
 * @param mayNotEnd an inner loop has no bound
 * @param pointsPerThread how many a thread can take and still leave a GPU busy: a power of 4
 * @param longLoops the counters of long inner loops, if the root alone cannot keep a GPU busy
 * @param shortLoops the trips of the inner loops that are worth unrolling, by their counters
 * @param affine the accesses in whose subscripts nothing wraps around
 */
public record Variant(
    Set<Origin> unproved,
    Set<Fault> possible,
    Set<Expr> spread,
    Set<Memory> masked,
    boolean mayNotEnd,
    int pointsPerThread,
    Set<Expr> longLoops,
    Map<Expr, Integer> shortLoops,
    Set<Origin> affine) {

  /** With every check in place and every candidate spread: the code before any value is known. */
  public static Variant unbound(Plan plan) {
    List<Statement> body = plan.root().body();
    Set<Expr> spread = new HashSet<>();
    for (Phase phase : plan.phases()) {
      phase.candidates().stream()
          .filter(loop -> ParallelLoops.looksIndependent(phase, loop))
          .limit(plan.promises().collapse() - 1L)
          .forEach(loop -> spread.add(loop.counter()));
    }
    return new Variant(
        Statements.all(body, Access.class).stream().map(Access::origin).collect(Collectors.toSet()),
        Set.copyOf(Statements.all(body, Fault.class)),
        spread,
        Set.of(),
        Statements.all(body, Loop.class).stream().anyMatch(loop -> loop.trips() == null),
        1,
        Set.of(),
        Map.of(),
        Set.of());
  }

  /** A variant that serves more sizes. */
  public Variant withoutShortLoops() {
    return new Variant(
        unproved,
        possible,
        spread,
        masked,
        mayNotEnd,
        pointsPerThread,
        longLoops,
        Map.of(),
        affine);
  }

  public boolean mayFault() {
    return mayNotEnd || !unproved.isEmpty() || !possible.isEmpty();
  }
}
