package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.InnerFission;
import dev.updraft.plan.Promises;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Distributes a sequential inner loop that sweeps over a row and also counts or sums. In
 *
 * <pre>{@code
 * for (int group = 0; group < groups; group++)
 *   for (int i = 0; i < n; i++)
 *     if (label[i] == group) {
 *       size[group]++;
 *       for (int j = 0; j < d; j++) total[group][j] += data[i][j];
 *     }
 * }</pre>
 *
 * the count keeps {@code j} from being an axis of threads, since each thread would repeat it. With
 * a loop over {@code i} for each, it no longer does. That is legal for all sizes where neither part
 * touches a memory that the other changes.
 */
public final class SweepSeparation {
  private SweepSeparation() {}

  public static Nest apply(Nest nest, Promises promises) {
    List<Statement> body = new ArrayList<>();
    for (Statement statement : nest.root().body()) {
      body.addAll(statement instanceof Loop loop ? separated(loop, promises) : List.of(statement));
    }
    return body.size() == nest.root().body().size()
        ? nest
        : nest.withRoot(nest.root().withBody(body));
  }

  private static List<Statement> separated(Loop loop, Promises promises) {
    List<Statement> sweeps =
        loop.body().stream()
            .filter(one -> one instanceof Loop && !Statements.written(List.of(one)).isEmpty())
            .toList();
    if (!loop.isCounted()
        || sweeps.size() != 1
        || !InnerFission.isCandidate((Loop) sweeps.get(0), promises)
        || !updatesRow((Loop) sweeps.get(0), loop)
        || !Statements.all(loop.body(), Clear.class).isEmpty()) {
      return List.of(loop);
    }
    Set<Statement> ofSweep = effects(sweeps);
    Set<Statement> others = effects(loop.body());
    others.removeAll(ofSweep);
    Loop sweep = BackwardSlice.of(loop, ofSweep, List.of());
    Loop rest = BackwardSlice.of(loop, others, loop.results());
    boolean separates =
        sweep.carried().isEmpty()
            && InnerFission.onlyLoop(sweep.body()).isPresent()
            && !(rest.carried().isEmpty() && Statements.written(rest.body()).isEmpty())
            && areIndependent(loop, sweep, rest);
    return separates ? List.of(rest, LoopCode.copy(sweep)) : List.of(loop);
  }

  /** Whether it stores to elements that the counter of the loop around it does not choose. */
  private static boolean updatesRow(Loop sweep, Loop around) {
    return Statements.all(sweep.body(), Access.class).stream()
        .anyMatch(
            store ->
                !store.isLoad()
                    && store.subscripts().stream().anyMatch(sweep.counter()::uses)
                    && store.subscripts().stream().noneMatch(around.counter()::uses));
  }

  private static Set<Statement> effects(List<Statement> code) {
    Set<Statement> effects = new HashSet<>(Statements.all(code, Fault.class));
    Statements.all(code, Access.class).stream().filter(one -> !one.isLoad()).forEach(effects::add);
    return effects;
  }

  /** An access that neither part has kept would go unchecked. */
  private static boolean areIndependent(Loop whole, Loop sweep, Loop rest) {
    List<Access> kept = Statements.all(List.of(sweep, rest), Access.class);
    return new HashSet<>(kept).containsAll(Statements.all(whole.body(), Access.class))
        && Collections.disjoint(Statements.written(sweep.body()), memories(rest))
        && Collections.disjoint(Statements.written(rest.body()), memories(sweep));
  }

  private static List<Memory> memories(Loop loop) {
    return Statements.all(loop.body(), Access.class).stream().map(Access::memory).toList();
  }
}
