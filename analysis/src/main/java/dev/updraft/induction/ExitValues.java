package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The values that some expressions have as a solved loop ends. Most have a closed form. For each of
 * the others the loop has to carry one more value, so the result includes a new loop.
 */
public final class ExitValues {
  private final UnaryOperator<Expr> solved;
  private final Substitution inRange;
  private final @Nullable Substitution atEnd;
  private final Map<Expr, Expr> lastValues = new HashMap<>();
  private final Map<Expr, Expr> values = new HashMap<>();
  private Loop loop;

  /**
   * Computes all the values.
   *
   * @param solved puts the closed forms in the place of the induction variables
   * @param inRange settles the exit tests as they are within the trips
   * @param atEnd for a loop that tests first, gives the values as the test fails
   */
  ExitValues(
      Loop counted,
      UnaryOperator<Expr> solved,
      Substitution inRange,
      @Nullable Substitution atEnd,
      List<Expr> wanted) {
    this.loop = counted;
    this.solved = solved;
    this.inRange = inRange;
    this.atEnd = atEnd;
    for (Expr raw : wanted) {
      values.computeIfAbsent(raw, this::derive);
    }
  }

  /** The loop, carrying all that the values need. */
  public Loop loop() {
    return loop;
  }

  /** The value of one of the expressions that were asked for. */
  public Expr of(Expr raw) {
    return Objects.requireNonNull(values.get(raw));
  }

  private Expr derive(Expr raw) {
    Expr value = solved.apply(raw);
    if (!value.usesAny(loop.varying())) {
      return value;
    }
    if (value.kind() == Kind.REF) {
      List<Expr> operands = value.operands().stream().map(this::derive).toList();
      return value.pool().make(value.nodeKind(), Kind.REF, operands);
    }
    if (atEnd == null) {
      return last(inRange.apply(value));
    }
    Expr ended = atEnd.apply(value);
    if (loop.again().isTrue()) {
      return ended;
    }
    // An invariant exit condition can hold although no iteration ran, and then does not count.
    Expr ran = loop.count().like(0).below(loop.count());
    return ran.and(last(loop.again().not())).choose(last(inRange.apply(value)), ended);
  }

  private Expr last(Expr value) {
    BitSet varying = loop.varying();
    if (!value.usesAny(varying)) {
      return value;
    }
    if (loop.isCounted()) {
      Expr closed = value.replace(loop.counter(), loop.count().plus(-1));
      if (!closed.usesAny(varying)) {
        return closed;
      }
    }
    for (Loop.Carried carried : loop.carried()) {
      if (carried.next().equals(value) && value.kind() != Kind.BOOL) {
        return carried.result();
      }
    }
    return lastValues.computeIfAbsent(value, this::carry);
  }

  private Expr carry(Expr value) {
    Exprs pool = value.pool();
    Expr result = pool.variable(value.kind());
    List<Loop.Carried> carried = new ArrayList<>(loop.carried());
    carried.add(new Loop.Carried(pool.variable(value.kind()), value.like(0), value, result));
    loop = loop.with(carried, loop.body());
    return result;
  }
}
