package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.Restructuring;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Runs a recurrence ahead of the sweeps that it steers. In
 *
 * <pre>{@code
 * for (int j = 0; j < columns - 1; j++) {
 *   double r = Math.sqrt(f * f + d[j] * d[j]), c = f / r, s = d[j] / r;
 *   d[j] = r;
 *   f = s * d[j + 1];
 *   for (int i = 0; i < rows; i++) rotate(u[i], j, c, s);
 * }
 * }</pre>
 *
 * a first loop stores each {@code c} and {@code s}. The loop that is left carries no value, so that
 * {@link Interchange} can give each row a thread. The two parts share no memory that either writes,
 * so there is nothing to prove at entry.
 */
final class RecurrenceExpansion {
  private static final int MOST_VALUES = 16;

  private final Loop loop;

  /** The inner loops that store, with the loads that need nothing of the recurrence. */
  private final List<Statement> sweeps = new ArrayList<>();

  private final List<Statement> recurrence = new ArrayList<>();

  /** The variables that only the recurrence has. */
  private final BitSet steering;

  private RecurrenceExpansion(Loop loop) {
    this.loop = loop;
    Set<Memory> written = Statements.written(loop.body());
    steering = loop.carriedVariables();
    for (Statement statement : loop.body()) {
      if (isSweep(statement)) {
        sweeps.add(statement);
        continue;
      }
      recurrence.add(statement);
      if (statement instanceof Access load
          && !written.contains(load.memory())
          && !Statements.used(List.of(load)).intersects(steering)) {
        sweeps.add(load);
      } else {
        steering.or(LoopCode.variables(statement.results()));
      }
    }
  }

  static Optional<Rewrite> of(DependentLoop whole) {
    return whole.loop().count().isKnownAtEntry()
        ? new RecurrenceExpansion(whole.loop()).rewrite()
        : Optional.empty();
  }

  private static boolean isSweep(Statement statement) {
    return statement instanceof Loop inner && !Statements.written(inner.body()).isEmpty();
  }

  private Optional<Rewrite> rewrite() {
    if ((loop.carried().isEmpty() && Statements.written(recurrence).isEmpty()) || !areApart()) {
      return Optional.empty();
    }
    Set<Expr> handed = handedOver();
    if (handed.isEmpty() || handed.size() > MOST_VALUES) {
      return Optional.empty();
    }
    List<Statement> ahead = new ArrayList<>(recurrence);
    List<Statement> behind = new ArrayList<>();
    Substitution loaded = new Substitution();
    for (Expr value : handed) {
      Memory array = LoopCode.temporary(value.kind(), loop.count());
      Access load = LoopCode.load(array, loop.counter());
      ahead.add(LoopCode.store(value, array, loop.counter()));
      behind.add(load);
      loaded.put(value, load.value());
    }
    behind.addAll(Statements.map(sweeps, loaded));
    return Optional.of(
        Rewrite.into(
            Restructuring.Transformation.SCALAR_EXPANSION,
            List.of(loop.withBody(ahead), LoopCode.copy(loop.with(List.of(), behind))),
            List.of()));
  }

  /** Whether the recurrence needs nothing of the sweeps, and they need only values of it. */
  private boolean areApart() {
    BitSet ofSweeps = definedBySweeps();
    return !Statements.used(List.of(loop.withBody(recurrence))).intersects(ofSweeps)
        && Collections.disjoint(Statements.written(recurrence), accessed(sweeps))
        && Collections.disjoint(Statements.written(sweeps), accessed(recurrence));
  }

  /**
   * The largest expressions in the sweeps that need the recurrence, and do not vary within them.
   */
  private Set<Expr> handedOver() {
    BitSet ofSweeps = definedBySweeps();
    List<Expr> inputs = Statements.inputs(sweeps);
    Set<Expr> values = new LinkedHashSet<>(inputs);
    Statements.parts(inputs).stream()
        .filter(part -> part.usesAny(ofSweeps))
        .forEach(part -> values.addAll(part.operands()));
    values.removeIf(value -> value.usesAny(ofSweeps) || !value.usesAny(steering));
    return values;
  }

  private BitSet definedBySweeps() {
    return LoopCode.variables(
        Statements.definedVariables(sweeps.stream().filter(Loop.class::isInstance).toList()));
  }

  private static Set<Memory> accessed(List<Statement> code) {
    Set<Memory> memories = new HashSet<>(Statements.written(code));
    Statements.all(code, Access.class).forEach(access -> memories.add(access.memory()));
    return memories;
  }
}
