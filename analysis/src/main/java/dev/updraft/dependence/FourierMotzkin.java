package dev.updraft.dependence;

import java.util.List;

/**
 * Fourier-Motzkin elimination of one variable from simplified constraints. Every integer point
 * falls into the real shadow, and every point of the dark shadow has an integer point above it.
 */
final class FourierMotzkin {
  /** Elimination can square the number of rows. Past this many, callers give up. */
  static final int MOST_ROWS = 160;

  private FourierMotzkin() {}

  static Constraints real(Constraints constraints, int variable) {
    return shadow(constraints, variable, false);
  }

  static Constraints dark(Constraints constraints, int variable) {
    return shadow(constraints, variable, true);
  }

  /** Whether the real shadow holds nothing but the shadows of integer points. */
  static boolean isExact(Constraints constraints, int variable) {
    List<long[]> rows = constraints.inequalities();
    for (long[] lower : rows) {
      for (int i = 0; lower[variable] > 1 && i < rows.size(); i++) {
        long[] upper = rows.get(i);
        if (upper[variable] < -1 && !alwaysLeavesRoom(constraints, lower, upper, variable)) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * The variable to eliminate next: one with an exact shadow if possible, then the one that makes
   * the fewest rows.
   *
   * @param limit only variables below it are considered
   * @return -1 if no row has such a variable
   */
  static int cheapest(Constraints constraints, int limit) {
    int best = -1;
    long bestCost = Long.MAX_VALUE;
    for (int v = 0; v < limit; v++) {
      long lowers = 0;
      long uppers = 0;
      for (long[] row : constraints.inequalities()) {
        lowers += row[v] > 0 ? 1 : 0;
        uppers += row[v] < 0 ? 1 : 0;
      }
      long cost = lowers * uppers - lowers - uppers;
      if (lowers + uppers > 0 && cost < bestCost) {
        cost += isExact(constraints, v) ? 0 : Integer.MAX_VALUE;
        best = cost < bestCost ? v : best;
        bestCost = Math.min(cost, bestCost);
      }
    }
    return best;
  }

  private static boolean alwaysLeavesRoom(
      Constraints constraints, long[] lower, long[] upper, int variable) {
    long[] dark = pair(lower, upper, variable, true);
    return CoefficientRows.fits(dark) && constraints.box().implies(dark);
  }

  private static Constraints shadow(Constraints constraints, int variable, boolean dark) {
    Constraints shadow = constraints.blank();
    List<long[]> rows = constraints.inequalities();
    for (long[] row : rows) {
      if (row[variable] == 0) {
        shadow.inequalities().add(row);
      }
    }
    for (long[] lower : rows) {
      for (int i = 0; lower[variable] > 0 && i < rows.size(); i++) {
        if (rows.get(i)[variable] < 0) {
          shadow.add(pair(lower, rows.get(i), variable, dark));
        }
      }
    }
    return shadow;
  }

  private static long[] pair(long[] lower, long[] upper, int variable, boolean dark) {
    long a = lower[variable];
    long b = -upper[variable];
    if (a == b) {
      return CoefficientRows.plus(CoefficientRows.combine(1, lower, 1, upper), dark ? 1 - a : 0);
    }
    long[] real = CoefficientRows.combine(b, lower, a, upper);
    return dark ? CoefficientRows.plus(real, -CoefficientRows.multiply(a - 1, b - 1)) : real;
  }
}
