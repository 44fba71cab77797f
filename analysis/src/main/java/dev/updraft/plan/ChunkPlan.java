package dev.updraft.plan;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.List;
import java.util.Optional;

/**
 * A plan for any consecutive iterations of another's root.
 *
 * @param first the first iteration, a value at entry that is in no frame
 * @param count the number of iterations, likewise
 */
public record ChunkPlan(Plan plan, Expr first, Expr count) {
  /** A frame has fewer slots. */
  private static final int SPARE_SLOT = 1 << 16;

  /** Empty if iterations have copies of an array, which only the last of all stores back. */
  public static Optional<ChunkPlan> of(Plan whole) {
    if (!whole.copies().isEmpty()) {
      return Optional.empty();
    }
    Loop root = whole.root();
    Expr counter = root.counter();
    Expr first = input(counter.pool(), SPARE_SLOT, "first");
    Expr count = input(counter.pool(), SPARE_SLOT + 1, "count");
    Substitution shift = new Substitution().put(counter, counter.plus(first));
    Loop chunk =
        new Loop(
            root.guard(),
            counter,
            count,
            root.again(),
            root.carried().stream().map(sum -> sum.map(shift)).toList(),
            Statements.map(root.body(), shift),
            root.origin());
    Plan plan =
        new Plan(
            whole.nest().withRoot(chunk),
            whole.reductions(),
            whole.copies(),
            Fission.of(chunk, whole.reductions(), whole.promises()),
            whole.promises());
    return Optional.of(new ChunkPlan(plan, first, count));
  }

  private static Expr input(Exprs pool, int slot, String name) {
    return pool.named(pool.make(new NodeKind.Local(slot), Kind.INT, List.of()), name);
  }
}
