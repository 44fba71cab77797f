package dev.updraft.transform;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.Restructuring;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Computes the terms of a recurrence in parallel, and combines them in their own order. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) total += Math.log(likelihood(i));
 * }</pre>
 *
 * one parallel loop stores each logarithm, and one thread adds them up. So the sum rounds as it
 * always did.
 */
final class OrderedReduction {
  private static final int MOST_TERMS = 8;

  private OrderedReduction() {}

  static Optional<Rewrite> of(DependentLoop whole) {
    Loop loop = whole.loop();
    Set<Expr> terms = loop.recurrenceTerms();
    if (terms.isEmpty()
        || terms.size() > MOST_TERMS
        || !loop.count().isKnownAtEntry()
        || Statements.used(loop.body()).intersects(loop.carriedVariables())) {
      return Optional.empty();
    }
    List<Statement> computing = new ArrayList<>(loop.body());
    List<Statement> fetching = new ArrayList<>();
    Expr counter = LoopCode.counter(loop);
    Substitution fetched = new Substitution();
    for (Expr term : terms) {
      Memory values = LoopCode.temporary(term.kind(), loop.count());
      Expr value = whole.pool().variable(term.kind());
      computing.add(LoopCode.store(term, values, loop.counter()));
      fetching.add(LoopCode.load(value, values, counter));
      fetched.put(term, value);
    }
    List<Loop.Carried> carried = loop.carried().stream().map(value -> value.map(fetched)).toList();
    Loop combining = LoopCode.counted(loop, counter, loop.count(), carried, fetching);
    return Optional.of(
        new Rewrite(
            Restructuring.Transformation.ORDERED_REDUCTION,
            List.of(loop.with(List.of(), computing)),
            List.of(LoopCode.serial(whole.pool(), List.of(combining))),
            List.of()));
  }
}
