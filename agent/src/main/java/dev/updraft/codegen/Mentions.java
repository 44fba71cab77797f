package dev.updraft.codegen;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that some steps refer to, which a function that holds them must be given or declare. */
final class Mentions {
  /** How often each variable and argument occurs, in the order of their first occurrences. */
  final Map<Expr, Integer> values = new LinkedHashMap<>();

  final Set<Expr> assigned = new HashSet<>();
  final Set<Memory> memories = new LinkedHashSet<>();
  final Set<Memory> written = new HashSet<>();

  /** Whether the steps may end the thread's work. */
  boolean stops;

  boolean usesBudget;

  Mentions(List<Step> steps) {
    steps.forEach(this::step);
  }

  /** Counts one more occurrence of a value. */
  void add(Expr value) {
    values.merge(value, 1, Integer::sum);
  }

  private void step(Step step) {
    if (step instanceof Step.Assign assign) {
      assign(assign.target());
      term(assign.value());
    } else if (step instanceof Step.MemoryAccess access) {
      memories.add(access.memory());
      access.place().forEach(this::term);
      if (access.mode() == Access.Mode.LOAD) {
        assign(access.value().node());
      } else {
        written.add(access.memory());
        term(access.value());
      }
    } else if (step instanceof Step.Zero zero) {
      memories.add(zero.memory());
      written.add(zero.memory());
    } else if (step instanceof Step.If branch) {
      term(branch.condition());
      branch.steps().forEach(this::step);
    } else if (step instanceof Step.For loop) {
      assign(loop.counter());
      term(loop.trips());
      loop.steps().forEach(this::step);
      term(loop.again());
    } else if (step instanceof Step.Outlined part) {
      part.steps().forEach(this::step);
    } else if (step instanceof Step.Poll poll) {
      add(poll.counter());
      stops = true;
      usesBudget |= poll.fault() != 0;
    } else {
      stops |= step instanceof Step.Fail;
    }
  }

  private void assign(Expr target) {
    add(target);
    assigned.add(target);
  }

  private void term(Term term) {
    if (term.isLeaf() && !term.node().isConstant()) {
      add(term.node());
    }
    term.operands().forEach(this::term);
  }
}
