package dev.updraft.plan;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;

/**
 * A plan for any consecutive iterations of another's root.
 *
 * @param first the parameter for the first iteration
 * @param count the parameter for the number of iterations
 */
public record ChunkPlan(Plan plan, Expr first, Expr count) {
  /**
   * The root must be parallel as it is. The chunks must run in their order if the plan has scratch
   * arrays.
   */
  public static ChunkPlan of(Plan whole) {
    if (whole.restructuring() != null) {
      throw new IllegalArgumentException("the iterations of a transformed nest have no chunks");
    }
    Loop root = whole.root();
    Expr counter = root.counter();
    Expr first = counter.pool().parameter("first");
    Expr count = counter.pool().parameter("count");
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
            whole.scratch(),
            Fission.of(chunk, whole.reductions(), whole.promises()),
            whole.promises());
    return new ChunkPlan(plan, first, count);
  }
}
