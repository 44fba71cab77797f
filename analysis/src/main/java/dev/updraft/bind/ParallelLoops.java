package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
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

/** Finds the inner loops of each phase whose iterations can run on different threads. */
final class ParallelLoops {
  private ParallelLoops() {}

  /**
   * A guess that needs no values. It is false for a loop such as the {@code k} of {@code c[i][j] +=
   * a[i][k] * b[k][j]}.
   */
  static boolean looksIndependent(Phase phase, Loop loop) {
    return Statements.all(phase.body(), Access.class).stream()
        .filter(access -> access.mode() == Access.Mode.STORE)
        .filter(access -> access.memory().storage() != Memory.Storage.PRIVATE)
        .allMatch(store -> store.subscripts().stream().anyMatch(loop.counter()::uses));
  }

  /** The counters of the candidates that are proved parallel, in all phases. */
  static Set<Expr> of(Plan plan, AccessCollector collector, DependenceGraph dependences) {
    Set<Expr> parallel = new HashSet<>();
    for (Phase phase : plan.phases()) {
      Set<Statement> own = new HashSet<>(Statements.all(phase.body(), Access.class));
      List<AccessRelation> nodes =
          dependences.nodes().stream().filter(node -> own.contains(node.access())).toList();
      List<Counter> outer = new ArrayList<>();
      outer.add(Objects.requireNonNull(collector.counters.get(plan.root().counter())));
      for (Loop loop : phase.candidates()) {
        Counter counter = collector.counters.get(loop.counter());
        if (counter != null
            && outer.size() < plan.promises().collapse()
            && collector.extents.containsKey(loop.counter())
            && dependences.isParallel(counter, outer, nodes)) {
          parallel.add(loop.counter());
          outer.add(counter);
        } else if (!plan.root().carried().isEmpty()) {
          // A reduction cannot be split over a loop that lies inside a sequential one.
          break;
        }
      }
    }
    return parallel;
  }
}
