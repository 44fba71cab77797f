package dev.updraft.induction;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Frees loads and checks from conditions on the values that a loop gathers. In
 *
 * <pre>{@code
 * if (d[i] < best) { best = d[i]; winner = label[i]; }
 * }</pre>
 *
 * every iteration then loads its label. At worst it faults needlessly, and the original loop runs.
 */
final class Speculation {
  private final BitSet gathered;
  private final Map<Expr, Expr> known = new HashMap<>();

  private Speculation(BitSet gathered) {
    this.gathered = gathered;
  }

  static Loop of(Loop loop, BitSet gathered) {
    Speculation speculation = new Speculation(gathered);
    List<Statement> body = new ArrayList<>();
    for (Statement statement : loop.body()) {
      boolean harmless =
          statement instanceof Access access
              ? access.isLoad()
              : statement instanceof Fault fault && fault.why().reason().equals(Refusal.EXCEPTION);
      Expr guard = harmless ? speculation.possible(statement.guard()) : statement.guard();
      // A fault that is left without a condition depended on the gathered value alone.
      body.add(
          guard.isTrue() && statement instanceof Fault ? statement : statement.guardedBy(guard));
    }
    return loop.withBody(body);
  }

  /** Where a condition holds for some value of what is gathered. */
  private Expr possible(Expr condition) {
    if (!condition.usesAny(gathered)) {
      return condition;
    }
    if (!condition.isChoice()) {
      return condition.like(1);
    }
    Expr result = known.get(condition);
    if (result == null) {
      Expr test = condition.operand(0);
      Expr high = possible(condition.operand(1));
      Expr low = possible(condition.operand(2));
      result = test.usesAny(gathered) ? high.or(low) : test.choose(high, low);
      known.put(condition, result);
    }
    return result;
  }
}
