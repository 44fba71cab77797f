package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.ArrayExpansion;
import dev.updraft.plan.InnerFission;
import dev.updraft.plan.LargeAllocations;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The facts that a binding has proved and that the safety of generated code rests on. They say
 * nothing of any device: how to use them is the schedule's choice.
 *
 * @param unproved the accesses whose subscripts must be checked
 * @param possible the faults that may happen
 * @param parallel the counters of the inner loops whose iterations can run on different threads. In
 *     a peeled iteration it also has the roots of the nests that have trips
 * @param privateIn the arrays that are private in the root or in one of those loops, by its counter
 * @param masked the memories whose stores must be recorded
 * @param wide the memories with more elements than an int can index
 * @param mayNotEnd whether an inner loop has no bound
 * @param affine the accesses in whose subscripts nothing wraps around
 */
public record Variant(
    Set<Origin> unproved,
    Set<Fault> possible,
    Set<Expr> parallel,
    Map<Expr, Set<Memory>> privateIn,
    Set<Memory> masked,
    Set<Memory> wide,
    boolean mayNotEnd,
    Set<Origin> affine) {

  /**
   * What can be expected before any value is known: every check stays, and the loops that look
   * independent are parallel. It proves nothing, so its code is only for showing.
   */
  public static Variant unbound(Plan plan) {
    Restructuring restructuring = plan.restructuring();
    List<Statement> body = restructuring == null ? plan.root().body() : restructuring.code();
    Set<Expr> parallel = new HashSet<>();
    for (Phase phase : plan.phases()) {
      phase.candidates().stream()
          .filter(loop -> ParallelLoops.looksIndependent(phase, loop, plan.scratch()))
          .limit(plan.promises().collapse() - 1L)
          .forEach(loop -> parallel.add(loop.counter()));
    }
    return new Variant(
        Statements.all(body, Access.class).stream().map(Access::origin).collect(Collectors.toSet()),
        Set.copyOf(Statements.all(body, Fault.class)),
        parallel,
        plan.scratch().isEmpty() ? Map.of() : Map.of(plan.root().counter(), plan.scratch()),
        Set.of(),
        Set.of(),
        Statements.all(body, Loop.class).stream().anyMatch(loop -> loop.trips() == null),
        Set.of());
  }

  /** The arrays of which each iteration of the root needs a copy. */
  public Set<Memory> privateArrays(Plan plan) {
    return privateIn.getOrDefault(plan.root().counter(), Set.of());
  }

  /** The phases as a device runs them. Their candidates are the loops that are spread. */
  public List<Phase> phases(Plan plan) {
    List<Phase> split = InnerFission.of(plan, parallel);
    return LargeAllocations.expand(
        plan.root(), ArrayExpansion.apply(plan.root(), split, parallel, privateIn), parallel);
  }

  /** Whether some of these statements may fault. */
  public boolean mayFault(List<Statement> code) {
    for (Statement statement : Statements.all(code)) {
      if (possible.contains(statement)
          || (mayNotEnd && statement instanceof Loop loop && loop.trips() == null)
          || (statement instanceof Access access && unproved.contains(access.origin()))) {
        return true;
      }
    }
    return false;
  }

  /** The memories that a launch on threads may have stored to by the time that it faults. */
  public Set<Memory> storedBeforeAFault(Plan plan) {
    Restructuring restructuring = plan.restructuring();
    if (restructuring == null) {
      return mayFault() ? Statements.written(plan.root().body()) : Set.of();
    }
    Set<Memory> stored = new HashSet<>();
    Set<Memory> atRisk = new HashSet<>();
    // The steps of a loop on the host repeat, so each of them comes before all the others.
    for (ScheduleTree step : restructuring.launched()) {
      List<Statement> code = new ArrayList<>();
      ScheduleTree.nests(List.of(step)).forEach(nest -> code.addAll(nest.onThreads().body()));
      stored.addAll(Statements.written(code));
      if (mayFault(code)) {
        atRisk.addAll(stored);
      }
    }
    return atRisk;
  }

  /** Whether a nest of a transformed plan can be left out, as it holds only checks that pass. */
  public boolean isIdle(List<Statement> code) {
    return Statements.written(code).isEmpty() && !mayFault(code);
  }

  public boolean mayFault() {
    return mayNotEnd || !unproved.isEmpty() || !possible.isEmpty();
  }
}
