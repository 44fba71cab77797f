package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Closed forms of counters whose step changes from one iteration to the next. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++)
 *   for (int j = i + 1; j < n; j++) packed[at++] = distance(i, j);
 * }</pre>
 *
 * {@code at} grows by {@code max(n - i - 1, 0)}. A step may be a polynomial in the counter up to
 * its square, plus a multiple of one such trip count. The sums are exact in wrapping arithmetic.
 */
final class PolynomialCounters {
  /** Multiplying by it divides a multiple of 3, in ints and in longs. */
  private static final long INVERSE_OF_THREE = 0xAAAA_AAAA_AAAA_AAABL;

  /**
   * The sum of the steps before an iteration.
   *
   * @param wraps where a trip count in the step wraps around, so that the sum is wrong
   */
  record Sum(Expr value, Expr wraps) {}

  private PolynomialCounters() {}

  /** {@code varying} are the variables that change within the loop. */
  static Optional<Sum> sum(Expr step, Expr counter, BitSet varying) {
    Optional<Expr> trips =
        Statements.parts(List.of(step)).stream()
            .filter(part -> part.op() == Op.MAX && part.operand(1).is(0) && part.uses(counter))
            .findFirst();
    if (trips.isEmpty()) {
      return ofPolynomial(step, counter, varying)
          .map(sum -> new Sum(sum, counter.pool().truth(false)));
    }
    Expr line = trips.get().operand(0);
    Expr slope = Polynomial.stride(line, counter);
    Expr first = line.replace(counter, counter.like(0));
    if (line.kind() != Kind.INT
        || step.kind() != Kind.INT
        || !slope.isConstant()
        || slope.is(0)
        || first.usesAny(varying)) {
      return Optional.empty();
    }
    Expr rest = step.replace(trips.get(), line.like(0));
    Expr factor = Polynomial.difference(step.replace(trips.get(), line.like(1)), rest);
    if (factor.usesAny(varying)
        || !Polynomial.difference(step, rest.plus(factor.times(trips.get()))).is(0)) {
      return Optional.empty();
    }
    Expr exact = first.as(Kind.LONG).plus(counter.as(Kind.LONG).times(slope.as(Kind.LONG)));
    Expr wraps = exact.equalTo(line.as(Kind.LONG)).not();
    Expr positive = ofPositivePart(first, slope, counter);
    return ofPolynomial(rest, counter, varying)
        .map(sum -> new Sum(sum.plus(factor.times(positive)), wraps));
  }

  /** Newton's formula: each forward difference at 0 times a binomial coefficient. */
  private static Optional<Expr> ofPolynomial(Expr step, Expr counter, BitSet varying) {
    Expr slope = Polynomial.stride(step, counter);
    Expr bend = Polynomial.stride(slope, counter);
    Expr zero = counter.like(0);
    Expr first = step.replace(counter, zero);
    Expr firstSlope = slope.replace(counter, zero);
    if (bend.usesAny(varying) || first.usesAny(varying) || firstSlope.usesAny(varying)) {
      return Optional.empty();
    }
    Expr count = counter.as(step.kind());
    Expr pairs = pairs(counter).as(step.kind());
    Expr triples = pairs.times(count.plus(-2)).times(count.like(INVERSE_OF_THREE));
    return Optional.of(first.times(count).plus(firstSlope.times(pairs)).plus(bend.times(triples)));
  }

  /** The sum of {@code max(first + slope * t, 0)} over all {@code t} below the counter. */
  private static Expr ofPositivePart(Expr first, Expr slope, Expr counter) {
    Exprs pool = counter.pool();
    Expr steep = pool.constant(Kind.LONG, Math.abs(slope.bits()));
    Expr distance = first.as(Kind.LONG).times(steep.like(slope.bits() < 0 ? 1 : -1));
    Expr turn = pool.apply(Op.DIV, distance.plus(steep.bits() - 1), steep);
    turn = pool.apply(Op.MIN, pool.apply(Op.MAX, turn, turn.like(0)), turn.like(Integer.MAX_VALUE));
    Expr before = ofLine(first, slope, pool.apply(Op.MIN, counter, turn.as(Kind.INT)));
    return slope.bits() < 0 ? before : ofLine(first, slope, counter).minus(before);
  }

  private static Expr ofLine(Expr first, Expr slope, Expr count) {
    return first.times(count).plus(slope.times(pairs(count).as(Kind.INT)));
  }

  /** {@code count * (count - 1) / 2} as a long. */
  private static Expr pairs(Expr count) {
    Expr wide = count.as(Kind.LONG);
    return count.pool().apply(Op.SHR, wide.times(wide.plus(-1)), count.like(1));
  }
}
