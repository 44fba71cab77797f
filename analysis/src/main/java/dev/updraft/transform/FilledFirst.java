package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Tells whether some code reads only those elements of a small array that it has stored itself, as
 * with a matrix that is assembled and then solved. It follows short loops iteration by iteration.
 */
final class FilledFirst {
  private static final int MOST_STEPS = 20_000;

  private final Memory array;
  private final Set<Long> filled = new HashSet<>();
  private int steps;

  private FilledFirst(Memory array) {
    this.array = array;
  }

  static boolean holds(Memory array, List<Statement> code) {
    return array.extents().size() == 1
        && new FilledFirst(array).follow(code, new Substitution(), true);
  }

  /** {@code surely} says whether the code runs whenever the whole does. */
  private boolean follow(List<Statement> code, UnaryOperator<Expr> counters, boolean surely) {

    for (Statement statement : code) {
      boolean holds = true;
      if (statement instanceof Access access && access.memory().equals(array)) {
        holds = follow(access, counters, surely);
      } else if (statement instanceof Loop loop && uses(loop)) {
        holds = follow(loop, counters, surely);
      }
      if (!holds || ++steps > MOST_STEPS) {
        return false;
      }
    }
    return true;
  }

  private boolean follow(Access access, UnaryOperator<Expr> counters, boolean surely) {
    Expr index = counters.apply(access.subscripts().get(0));
    if (access.mode() != Access.Mode.STORE) {
      return index.isConstant() && filled.contains(index.bits());
    }
    if (surely && index.isConstant() && access.guard().isTrue()) {
      filled.add(index.bits());
    }
    return true;
  }

  private boolean follow(Loop loop, UnaryOperator<Expr> counters, boolean surely) {
    Expr trips = loop.isCounted() ? counters.apply(loop.count()) : null;
    if (trips == null || !trips.isConstant()) {
      return follow(loop.body(), counters, false);
    }
    for (long i = 0; i < trips.bits(); i++) {
      Substitution own = new Substitution().put(loop.counter(), trips.like(i));
      if (!follow(
          loop.body(), expr -> own.apply(counters.apply(expr)), surely && loop.guard().isTrue())) {
        return false;
      }
    }
    return true;
  }

  private boolean uses(Loop loop) {
    return Statements.all(loop.body(), Access.class).stream()
        .anyMatch(one -> one.memory().equals(array));
  }
}
