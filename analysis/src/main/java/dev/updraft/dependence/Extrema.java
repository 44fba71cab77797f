package dev.updraft.dependence;

import static dev.updraft.dependence.CoefficientRows.OVERFLOW;

import java.util.Arrays;
import java.util.OptionalLong;

/** The least and greatest values of a form: a bound by elimination, made tight by search. */
final class Extrema {
  private Extrema() {}

  static OptionalLong max(Constraints constraints) {
    long most = constraints.simplify() ? most(constraints, constraints.form()) : OVERFLOW;
    return most == OVERFLOW ? OptionalLong.empty() : OptionalLong.of(most);
  }

  static OptionalLong min(Constraints constraints) {
    long least = constraints.simplify() ? least(constraints, constraints.form()) : OVERFLOW;
    return least == OVERFLOW ? OptionalLong.empty() : OptionalLong.of(least);
  }

  static long least(Constraints simplified, long[] row) {
    return CoefficientRows.fits(row) ? -most(simplified, CoefficientRows.negate(row)) : OVERFLOW;
  }

  /** An upper bound, or {@link CoefficientRows#OVERFLOW} if none is found or there is no point. */
  static long most(Constraints simplified, long[] row) {
    if (!CoefficientRows.fits(row)) {
      return OVERFLOW;
    }
    if (simplified.couplings() == 0) {
      return simplified.box().max(row);
    }
    int width = simplified.width();
    Constraints shadow = withValueBelow(simplified, row);
    boolean exact = true;
    while (shadow.simplify()) {
      int variable = FourierMotzkin.cheapest(shadow, width);
      if (variable < 0) {
        long bound = shadow.box().max(shadow.form());
        return exact || bound == OVERFLOW ? bound : tighten(simplified, row, bound);
      }
      if (shadow.inequalities().size() > FourierMotzkin.MOST_ROWS) {
        Box box = new Box(width);
        long bound = box.narrow(simplified.inequalities()) ? box.max(row) : OVERFLOW;
        return bound == OVERFLOW ? bound : tighten(simplified, row, bound);
      }
      exact &= FourierMotzkin.isExact(shadow, variable);
      shadow = FourierMotzkin.real(shadow, variable);
    }
    return OVERFLOW;
  }

  /** Adds a last variable that is at most the row. It has no lower bound, so is in no equality. */
  private static Constraints withValueBelow(Constraints constraints, long[] row) {
    int width = constraints.width();
    Constraints wider = new Constraints(CoefficientRows.single(width + 1, width, 1, 0));
    for (long[] inequality : constraints.inequalities()) {
      wider.inequalities().add(widen(inequality, 0));
    }
    wider.add(widen(row, -1));
    return wider;
  }

  private static long[] widen(long[] row, long coefficient) {
    long[] wider = Arrays.copyOf(row, row.length + 1);
    wider[row.length] = CoefficientRows.constant(row);
    wider[row.length - 1] = coefficient;
    return wider;
  }

  /** Lowers the bound in growing steps, then shrinking ones, while the rest is proved empty. */
  private static long tighten(Constraints constraints, long[] row, long start) {
    Omega omega = new Omega();
    if (omega.provesEmpty(constraints.copy())) {
      return OVERFLOW;
    }
    long bound = start;
    boolean growing = true;
    long step = 1;
    while (step > 0) {
      long lower = CoefficientRows.add(bound, -step);
      Constraints above = constraints.copy();
      above.add(CoefficientRows.plus(row, CoefficientRows.add(-lower, -1)));
      if (omega.provesEmpty(above)) {
        bound = lower;
      } else {
        growing = false;
      }
      step = growing ? step * 2 : step / 2;
    }
    return bound;
  }
}
