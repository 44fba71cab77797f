package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A loop whose carried values all start neutral, so that its iterations can be divided among
 * threads. In
 *
 * <pre>{@code
 * for (int i = 0; i < rows; i++)
 *   for (int j = 0; j < columns; j++) sum += m[i][j];
 * }</pre>
 *
 * each loop sums from 0, and the sum from before is added afterwards.
 */
public final class ReductionLoop {
  private final boolean reassociate;
  private final Substitution results = new Substitution();
  private final List<Expr> others = new ArrayList<>();
  private final List<Expr> merged = new ArrayList<>();
  private final Map<Expr, Op> partials = new HashMap<>();
  private final boolean isInexact;
  private Loop loop;

  private ReductionLoop(Loop whole, List<Loop.Carried> wanted, boolean reassociate) {
    this.reassociate = reassociate;
    BitSet currents = new BitSet();
    wanted.forEach(value -> value.current().addVariablesTo(currents));
    loop = Speculation.of(detachInner(whole, currents), currents);
    List<Loop.Carried> own = new ArrayList<>();
    List<Loop.Carried> kept = new ArrayList<>();
    for (Loop.Carried value : loop.carried()) {
      if (value.current().usesAny(currents)) {
        own.add(BooleanReductions.simplify(value, loop));
      } else {
        kept.add(value);
      }
    }
    BitSet used = Statements.used(List.of(loop.with(kept, loop.body())));
    for (Loop.Carried value : own) {
      if (value.current().usesAny(used)) {
        throw ReductionRecogniser.carried(value.current());
      }
    }
    List<Reduction> reductions = ReductionRecogniser.of(own, loop);
    isInexact = reductions.stream().anyMatch(ReductionLoop::isInexact);
    for (Reduction reduction : reductions) {
      requireExact(reduction);
      kept.addAll(reduction.partial());
      reduction.finish(results);
      if (reduction instanceof Reduction.Operator operator) {
        partials.put(operator.own().result(), operator.op());
      }
      List<Expr> left = reduction.partial().stream().map(Loop.Carried::result).toList();
      List<Expr> right = left.stream().map(one -> one.pool().variable(one.kind())).toList();
      others.addAll(right);
      merged.addAll(reduction.merge(left, right));
    }
    loop = loop.with(kept, loop.body());
  }

  /** Throws {@link Refused} if a carried value is no reduction. */
  public static ReductionLoop of(Loop loop, boolean reassociate) {
    return new ReductionLoop(loop, loop.carried(), reassociate);
  }

  public Loop loop() {
    return loop;
  }

  /** The nest with this loop as its root, and with exits that add the values from before it. */
  public Nest applyTo(Nest nest) {
    List<Nest.Exit> exits = nest.exits().stream().map(exit -> exit.map(this::finish)).toList();
    return new Nest(nest.preconditions(), loop, exits, nest.memories());
  }

  /** An expression in the original's results, as one in the results of {@link #loop}. */
  public Expr finish(Expr output) {
    return results.apply(output);
  }

  /** For each carried value, a variable for the result of another group of iterations. */
  public List<Expr> others() {
    return List.copyOf(others);
  }

  /** For each carried value, the result of two groups, from its result and {@link #others}. */
  public List<Expr> merged() {
    return List.copyOf(merged);
  }

  /** Whether the result depends on how the iterations are grouped. */
  public boolean isInexact() {
    return isInexact;
  }

  /** Whether an inner loop's result is what it gathered with an operator, from a neutral start. */
  public boolean isPartial(Expr result, Op op) {
    return partials.get(result) == op;
  }

  private Loop detachInner(Loop whole, BitSet currents) {
    Loop rest = whole;
    for (int i = 0; i < rest.body().size(); i++) {
      if (rest.body().get(i) instanceof Loop inner) {
        List<Loop.Carried> fed =
            inner.carried().stream().filter(value -> value.first().usesAny(currents)).toList();
        if (!fed.isEmpty()) {
          ReductionLoop detached = new ReductionLoop(inner, fed, reassociate);
          partials.putAll(detached.partials);
          List<Statement> body = new ArrayList<>(rest.body());
          body.set(i, detached.loop);
          rest = rest.withBody(body).map(detached.results);
        }
      }
    }
    return rest;
  }

  private void requireExact(Reduction reduction) {
    if (isInexact(reduction) && !reassociate) {
      throw new Refused(
          Refusal.FLOAT_ORDER,
          reduction.partial().get(0).current()
              + " is rounded in each iteration, so another order gives another result;"
              + " reassociate: true allows that");
    }
  }

  private static boolean isInexact(Reduction reduction) {
    return reduction instanceof Reduction.Operator operator
        && operator.own().current().kind().isFloating()
        && (operator.op() == Op.ADD || operator.op() == Op.MUL);
  }
}
