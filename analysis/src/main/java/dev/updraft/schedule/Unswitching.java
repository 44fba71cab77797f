package dev.updraft.schedule;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Loop unswitching for the host's threads. In
 *
 * <pre>{@code
 * for (int k = -r; k <= r; k++) sum += nearEdge ? clamped(x + k) : in[x + k];
 * }</pre>
 *
 * the choice is the same in every iteration, so it is made once, between two copies of the loop.
 * HotSpot would do that for the original loop, but not for the guards and selects of the IR.
 *
 * <p>The two copies define the same variables, so only lowering may follow this pass.
 */
final class Unswitching {
  /** A larger loop takes the JIT longer to compile twice than the tests cost. */
  private static final int MOST_STATEMENTS = 40;

  private Unswitching() {}

  /** Unswitches the outermost loops that have a condition for it, each once. */
  static List<Statement> apply(List<Statement> body) {
    List<Statement> result = new ArrayList<>();
    for (Statement statement : body) {
      if (!(statement instanceof Loop loop)) {
        result.add(statement);
        continue;
      }
      Expr condition = condition(loop).orElse(null);
      if (condition == null) {
        result.add(loop.withBody(apply(loop.body())));
      } else {
        result.add(where(loop, condition));
        result.add(where(loop, condition.not()));
      }
    }
    return result;
  }

  /** An invariant condition under which some accesses run, while others run under its opposite. */
  static Optional<Expr> condition(Loop loop) {
    if (Statements.all(loop.body()).size() > MOST_STATEMENTS) {
      return Optional.empty();
    }
    BitSet varying = loop.varying();
    // HotSpot drops the arm that a condition known at entry never takes.
    List<Expr> guards =
        Statements.all(loop.body(), Access.class).stream()
            .map(Access::guard)
            .filter(guard -> !guard.isKnownAtEntry() && !guard.usesAny(varying))
            .toList();
    return guards.stream().filter(guard -> guards.contains(guard.not())).findFirst();
  }

  private static Loop where(Loop loop, Expr condition) {
    Substitution known =
        new Substitution()
            .put(condition, condition.pool().truth(true))
            .put(condition.not(), condition.pool().truth(false));
    return loop.map(known).guardedBy(loop.guard().and(condition));
  }
}
