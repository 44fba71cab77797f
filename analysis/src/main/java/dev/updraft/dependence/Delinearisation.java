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

  /** Elimination deals with shorter strides as they are. */
  private static final int SHORTEST_ROW = 8;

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
        List<Constraints> cases = split(constraints, box, equality, outer, inner);
        if (cases != null) {
          return cases;
        }
      }
    }
    for (long[] equality : constraints.equalities()) {
      List<Constraints> cases = alongDiagonals(constraints, box, equality);
      if (cases != null) {
        return cases;
      }
    }
    return null;
  }

  /**
   * A counter that starts an inner loop moves along both dimensions, so its stride is such as 4097.
   * This takes each stride in turn for the length of a row, and divides the others by it.
   */
  private static @Nullable List<Constraints> alongDiagonals(
      Constraints constraints, Box box, long[] equality) {
    for (int candidate = 0; candidate < equality.length - 1; candidate++) {
      long row = Math.abs(equality[candidate]);
      if (row < SHORTEST_ROW || row > Integer.MAX_VALUE) {
        continue;
      }
      long[] outer = new long[equality.length];
      long[] inner = equality.clone();
      boolean hasDiagonal = false;
      for (int v = 0; v < equality.length - 1; v++) {
        inner[v] = Math.floorMod(Math.floorMod(equality[v], row) + row / 2, row) - row / 2;
        outer[v] = Math.subtractExact(equality[v], inner[v]);
        hasDiagonal |= inner[v] != 0 && outer[v] != 0;
      }
      List<Constraints> cases =
          hasDiagonal ? split(constraints, box, equality, outer, inner) : null;
      if (cases != null) {
        return cases;
      }
    }
    return null;
  }

  /** The cases for an equality that is the sum of two parts, or null if they would be many. */
  private static @Nullable List<Constraints> split(
      Constraints constraints, Box box, long[] equality, long[] outer, long[] inner) {
    long stride = CoefficientRows.gcd(outer);
    long min = box.min(inner);
    long max = box.max(inner);
    if (stride == 1 || min == OVERFLOW || max == OVERFLOW) {
      return null;
    }
    long first = -Math.floorDiv(-min, stride);
    long last = Math.floorDiv(max, stride);
    if (last - first >= MOST_CASES) {
      return null;
    }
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
