package dev.updraft.induction;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.BitSet;
import java.util.Optional;

/**
 * How long a comparison stays as it is. In
 *
 * <pre>{@code
 * for (int i = from; i <= last; i += step)
 * }</pre>
 *
 * the test holds for {@code (last - from) / step + 1} iterations, unless {@code i} wraps around or
 * the step is not positive.
 *
 * @param test a comparison, which keeps the loop going while it is {@code holds}
 * @param invalid where the count is wrong
 */
record TripCount(Expr test, boolean holds, Expr count, Expr invalid) {
  private static final long LARGEST_LONG = 1L << 61;

  /**
   * A value that is {@code first + counter * stride}.
   *
   * @param widened it is an int, compared as a long
   */
  private record Line(Expr first, Expr stride, boolean widened) {
    static Optional<Line> of(Expr value, Expr counter, BitSet varying) {
      if (value.op() == Op.TO_LONG && value.operand(0).kind() == Kind.INT) {
        return of(value.operand(0), counter, varying)
            .map(line -> new Line(line.first.as(Kind.LONG), line.stride.as(Kind.LONG), true));
      }
      Expr stride = Polynomial.stride(value, counter);
      Expr first = value.replace(counter, counter.like(0));
      return stride.usesAny(varying) || first.usesAny(varying)
          ? Optional.empty()
          : Optional.of(new Line(first, stride, false));
    }

    Expr wraps(Expr count) {
      if (first.kind() == Kind.LONG && !widened) {
        return beyond(first, LARGEST_LONG).or(beyond(stride, Integer.MAX_VALUE / 2));
      }
      return stride.is(0)
          ? first.pool().truth(false)
          : overflows(first.as(Kind.LONG).plus(stride.as(Kind.LONG).times(count.as(Kind.LONG))));
    }
  }

  static Optional<TripCount> of(Expr test, boolean holds, Expr counter, BitSet varying) {
    boolean ordered = test.op() == Op.LT;
    if (!(ordered || (test.op() == Op.EQ && !holds)) || !test.operand(0).kind().isInteger()) {
      return Optional.empty();
    }
    // The loop goes on while low < high, low <= high or low != high.
    Line low = Line.of(test.operand(holds ? 0 : 1), counter, varying).orElse(null);
    Line high = Line.of(test.operand(holds ? 1 : 0), counter, varying).orElse(null);
    if (low == null || high == null) {
      return Optional.empty();
    }
    Expr gap = Polynomial.difference(high.first(), low.first());
    Expr step = Polynomial.difference(low.stride(), high.stride());
    if (step.is(0) || (ordered && step.isConstant() && step.bits() < 0)) {
      return Optional.empty();
    }
    Exprs pool = test.pool();
    Expr zero = gap.like(0);
    Expr count;
    Expr invalid;
    if (ordered) {
      Expr entered = holds ? zero.below(gap) : gap.below(zero).not();
      count =
          step.is(1)
              ? pool.apply(Op.MAX, holds ? gap : gap.plus(1), zero)
              : entered.choose(pool.apply(Op.DIV, holds ? gap.plus(-1) : gap, step).plus(1), zero);
      invalid = entered.and(zero.below(step).not());
    } else {
      Expr quotient = pool.apply(Op.DIV, gap, step);
      count = pool.apply(Op.MAX, quotient, zero);
      invalid =
          quotient
              .below(zero)
              .or(pool.apply(Op.REM, gap, step).equalTo(zero).not())
              .or(step.equalTo(zero));
    }
    // Two below the greatest int, so that a last, partial iteration can still be counted.
    long most = Integer.MAX_VALUE - 2;
    if (gap.kind() == Kind.INT) {
      invalid =
          invalid
              .or(beyond(high.first().as(Kind.LONG).minus(low.first().as(Kind.LONG)), most))
              .or(overflows(low.stride().as(Kind.LONG).minus(high.stride().as(Kind.LONG))));
    } else {
      invalid = invalid.or(count.like(most).below(count));
    }
    invalid = invalid.or(low.wraps(count)).or(high.wraps(count));
    return Optional.of(new TripCount(test, holds, count.as(Kind.INT), invalid));
  }

  Expr continues() {
    return holds ? test : test.not();
  }

  private static Expr overflows(Expr wide) {
    return wide.below(wide.like(Integer.MIN_VALUE)).or(wide.like(Integer.MAX_VALUE).below(wide));
  }

  private static Expr beyond(Expr wide, long most) {
    return wide.below(wide.like(-most)).or(wide.like(most).below(wide));
  }
}
