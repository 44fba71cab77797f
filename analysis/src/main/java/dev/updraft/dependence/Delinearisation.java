package dev.updraft.dependence;

import static dev.updraft.dependence.CoefficientRows.OVERFLOW;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Recovers the dimensions of a flat subscript. In {@code 4096*(i - p) + j - q = 0} the short
 * strides stay between -4095 and 4095 and must come to a multiple of 4096, so {@code i = p} and
 * {@code j = q}. Solving the equation as a whole would find that too, but with coefficients that
 * grow with each dimension.
 */
final class Delinearisation {
  /** A stencil's offset can carry into the row before and the row after. */
  private static final int MOST_CASES = 3;

  private Delinearisation() {}

  /** Problems that together have the same points, or null if no equality splits. */
  static @Nullable List<Constraints> cases(Constraints constraints) {
    if (constraints.equalities().isEmpty()) {
      return null;
    }
    Box box = new Box(constraints.width());
    if (!box.narrow(constraints.inequalities())) {
      return List.of();
    }
    for (long[] equality : constraints.equalities()) {
      long[] outer = new long[equality.length];
      long[] inner = equality.clone();
      while (moveLongestStrides(inner, outer) && CoefficientRows.degree(inner) > 0) {
        long stride = CoefficientRows.gcd(outer);
        long min = box.min(inner);
        long max = box.max(inner);
        if (stride == 1 || min == OVERFLOW || max == OVERFLOW) {
          continue;
        }
        long first = -Math.floorDiv(-min, stride);
        long last = Math.floorDiv(max, stride);
        if (last - first < MOST_CASES) {
          List<Constraints> cases = new ArrayList<>();
          for (long carry = first; carry <= last; carry++) {
            Constraints split = constraints.copy();
            split.equalities().remove(equality);
            split.addEquality(CoefficientRows.plus(outer, carry * stride));
            split.addEquality(CoefficientRows.plus(inner, -carry * stride));
            cases.add(split);
          }
          return cases;
        }
      }
    }
    return null;
  }

  private static boolean moveLongestStrides(long[] from, long[] to) {
    long longest = 0;
    for (int v = 0; v < from.length - 1; v++) {
      longest = Math.max(longest, Math.abs(from[v]));
    }
    for (int v = 0; v < from.length - 1; v++) {
      if (longest > 0 && Math.abs(from[v]) == longest) {
        to[v] = from[v];
        from[v] = 0;
      }
    }
    return longest > 1;
  }
}
