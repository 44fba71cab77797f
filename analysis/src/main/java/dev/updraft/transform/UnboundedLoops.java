package dev.updraft.transform;

import dev.updraft.ir.Loop;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.List;

/**
 * Says which inner loops without a bound a transformed nest may hold. One such as
 *
 * <pre>{@code
 * while (mantissa >>> 52 != 1) mantissa <<= 1;
 * }</pre>
 *
 * moves with the statements that use its results. So it still runs, and its budget still hands a
 * loop that never ends back to the JVM.
 */
final class UnboundedLoops {
  private UnboundedLoops() {}

  /** Whether each is an innermost loop that stores nothing, and has a result that is used. */
  static boolean onlyCompute(Loop root) {
    BitSet used = Statements.used(List.of(root));
    return Statements.all(root.body(), Loop.class).stream()
        .filter(loop -> loop.trips() == null)
        .allMatch(
            loop ->
                Statements.written(loop.body()).isEmpty()
                    && Statements.all(loop.body(), Loop.class).isEmpty()
                    && loop.results().stream().anyMatch(result -> result.usesAny(used)));
  }
}
