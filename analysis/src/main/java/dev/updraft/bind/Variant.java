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
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The facts that a binding has proved and that the safety of generated code rests on. They say
 * nothing of any device: how to use them is the schedule's choice.
 *
 * @param unproved the accesses whose subscripts must be checked
 * @param possible the faults that may happen
 * @param parallel the counters of the inner loops whose iterations can run on different threads
 * @param masked the memories whose stores must be recorded
 * @param wide the memories with more elements than an int can index
 * @param mayNotEnd whether an inner loop has no bound
 * @param affine the accesses in whose subscripts nothing wraps around
 */
public record Variant(
    Set<Origin> unproved,
    Set<Fault> possible,
    Set<Expr> parallel,
    Set<Memory> masked,
    Set<Memory> wide,
    boolean mayNotEnd,
    Set<Origin> affine) {

  /**
   * What can be expected before any value is known: every check stays, and the loops that look
   * independent are parallel. It proves nothing, so its code is only for showing.
   */
  public static Variant unbound(Plan plan) {
    List<Statement> body = plan.root().body();
    Set<Expr> parallel = new HashSet<>();
    for (Phase phase : plan.phases()) {
      phase.candidates().stream()
          .filter(loop -> ParallelLoops.looksIndependent(phase, loop))
          .limit(plan.promises().collapse() - 1L)
          .forEach(loop -> parallel.add(loop.counter()));
    }
    return new Variant(
        Statements.all(body, Access.class).stream().map(Access::origin).collect(Collectors.toSet()),
        Set.copyOf(Statements.all(body, Fault.class)),
        parallel,
        Set.of(),
        Set.of(),
        Statements.all(body, Loop.class).stream().anyMatch(loop -> loop.trips() == null),
        Set.of());
  }

  public boolean mayFault() {
    return mayNotEnd || !unproved.isEmpty() || !possible.isEmpty();
  }
}
