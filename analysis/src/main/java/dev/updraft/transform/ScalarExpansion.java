package dev.updraft.transform;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.Restructuring;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives the result of an inner loop an element for each iteration of the outer one. In
 *
 * <pre>{@code
 * for (int i = 0; i < rows; i++) {
 *   double dot = 0;
 *   for (int j = 0; j < columns; j++) dot += a[i][j] * x[j];
 *   for (int j = 0; j < columns; j++) y[j] += a[i][j] * dot;
 * }
 * }</pre>
 *
 * {@code dot} becomes an array, after which {@link Distribution} can part the two inner loops. The
 * same is done for the values that an inner loop carries while it stores, so that a {@link
 * Wavefront} can run its iterations in different kernels.
 */
final class ScalarExpansion {
  private ScalarExpansion() {}

  static Optional<Rewrite> of(DependentLoop whole) {
    if (!whole.loop().count().isKnownAtEntry()) {
      return Optional.empty();
    }
    Loop expanded = results(carriedValues(whole.loop()));
    return expanded.equals(whole.loop())
        ? Optional.empty()
        : Optional.of(
            Rewrite.into(
                Restructuring.Transformation.SCALAR_EXPANSION, List.of(expanded), List.of()));
  }

  /** A value that starts from what the outer loop carries is left to that loop's recurrence. */
  private static Loop carriedValues(Loop loop) {
    BitSet outer = loop.carriedVariables();
    List<Statement> body = new ArrayList<>();
    for (Statement statement : loop.body()) {
      if (!(statement instanceof Loop inner) || Statements.written(inner.body()).isEmpty()) {
        body.add(statement);
        continue;
      }
      List<Loop.Carried> kept = new ArrayList<>();
      List<Statement> iteration = new ArrayList<>(inner.body());
      List<Statement> after = new ArrayList<>();
      for (Loop.Carried value : inner.carried()) {
        if (value.first().usesAny(outer)) {
          kept.add(value);
          continue;
        }
        Memory array = LoopCode.temporary(value.current().kind(), loop.count());
        body.add(LoopCode.store(value.first(), array, loop.counter()));
        iteration.add(0, LoopCode.load(value.current(), array, loop.counter()));
        iteration.add(LoopCode.store(value.next(), array, loop.counter()));
        after.add(LoopCode.load(value.result(), array, loop.counter()));
      }
      body.add(inner.with(kept, iteration));
      body.addAll(after);
    }
    return loop.withBody(body);
  }

  /** Expands the results that a later inner loop uses. */
  private static Loop results(Loop loop) {
    List<Loop> inner =
        loop.body().stream().filter(Loop.class::isInstance).map(Loop.class::cast).toList();
    Map<Expr, Memory> arrays = new LinkedHashMap<>();
    List<Statement> body = new ArrayList<>();
    for (Statement statement : loop.body()) {
      BitSet used = Statements.used(List.of(statement));
      Substitution loaded = new Substitution();
      arrays.forEach(
          (result, array) -> {
            if (result.usesAny(used)) {
              Expr value = result.pool().variable(result.kind());
              body.add(LoopCode.load(value, array, loop.counter()));
              loaded.put(result, value);
            }
          });
      body.add(statement.map(loaded));
      if (statement instanceof Loop source) {
        BitSet later = Statements.used(inner.subList(inner.indexOf(source) + 1, inner.size()));
        for (Expr result : source.results().stream().filter(one -> one.usesAny(later)).toList()) {
          Memory array = LoopCode.temporary(result.kind(), loop.count());
          arrays.put(result, array);
          body.add(LoopCode.store(result, array, loop.counter()));
        }
      }
    }
    return loop.withBody(body);
  }
}
