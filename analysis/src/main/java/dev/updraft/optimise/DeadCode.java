package dev.updraft.optimise;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;

/** Drops the loads and carried values that nothing needs. A dropped load leaves its check. */
public final class DeadCode {
  private DeadCode() {}

  /** The nest without dead code. If nothing in the root matters, an empty root remains. */
  public static Nest remove(Nest nest) {
    Loop root = nest.root();
    List<Statement> alive = remove(List.of(root), nest.outputs());
    return nest.withRoot(alive.isEmpty() ? root.with(List.of(), List.of()) : (Loop) alive.get(0));
  }

  /** The statements that matter to their stores, their faults and the outputs. */
  public static List<Statement> remove(List<Statement> body, Collection<Expr> outputs) {
    BitSet live = new BitSet();
    outputs.forEach(output -> output.addVariablesTo(live));
    List<Statement> all = Statements.all(body);
    int known = -1;
    while (known != live.cardinality()) {
      known = live.cardinality();
      for (int i = all.size() - 1; i >= 0; i--) {
        needs(all.get(i), live).forEach(input -> input.addVariablesTo(live));
      }
    }
    return Statements.rewrite(body, statement -> keep(statement, live));
  }

  private static List<Expr> needs(Statement statement, BitSet live) {
    return statement instanceof Loop loop ? trimmed(loop, live).inputs() : statement.inputs();
  }

  private static Loop trimmed(Loop loop, BitSet live) {
    return loop.with(
        loop.carried().stream()
            .filter(value -> value.current().usesAny(live) || value.result().usesAny(live))
            .toList(),
        loop.body());
  }

  private static List<Statement> keep(Statement statement, BitSet live) {
    Statement kept = statement;
    if (statement instanceof Access access && access.isLoad() && !access.value().usesAny(live)) {
      kept = access.check();
    } else if (statement instanceof Loop loop) {
      Loop trimmed = trimmed(loop, live);
      if (trimmed.trips() != null && trimmed.body().isEmpty() && trimmed.carried().isEmpty()) {
        return List.of();
      }
      kept = trimmed;
    }
    return kept.guard().isFalse() ? List.of() : List.of(kept);
  }
}
