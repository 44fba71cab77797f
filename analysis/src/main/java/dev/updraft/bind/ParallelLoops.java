package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Picks the inner loops of a phase that get a thread per iteration. */
final class ParallelLoops {
  private ParallelLoops() {}

  /** False for a loop such as the {@code k} of {@code c[i][j] += a[i][k] * b[k][j]}. */
  static boolean looksIndependent(Phase phase, Loop loop) {
    return Statements.all(phase.body(), Access.class).stream()
        .filter(access -> access.mode() == Access.Mode.STORE)
        .filter(access -> access.memory().storage() != Memory.Storage.PRIVATE)
        .allMatch(store -> store.subscripts().stream().anyMatch(loop.counter()::uses));
  }

  /** The counters of those that are proved independent. */
  static List<Expr> spread(
      Plan plan, Phase phase, AccessCollector collector, DependenceAnalysis dependences) {
    Set<Statement> own = new HashSet<>(Statements.all(phase.body(), Access.class));
    List<AccessRelation> touches =
        collector.touches.stream().filter(relation -> own.contains(relation.access())).toList();
    List<Expr> spread = new ArrayList<>();
    List<Linear> same = new ArrayList<>();
    same.add(Objects.requireNonNull(collector.counters.get(plan.root().counter())));
    for (Loop loop : phase.candidates()) {
      Linear counter = collector.counters.get(loop.counter());
      if (counter != null
          && same.size() < plan.promises().collapse()
          && collector.extents.containsKey(loop.counter())
          && dependences.across(touches, same, counter).isEmpty()) {
        spread.add(loop.counter());
        same.add(counter);
      } else if (!plan.root().carried().isEmpty()) {
        // The sums of a loop that stays whole cannot be dealt out further down.
        break;
      }
    }
    return spread;
  }
}
