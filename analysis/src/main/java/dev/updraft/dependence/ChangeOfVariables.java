package dev.updraft.dependence;

import org.jspecify.annotations.Nullable;

/**
 * Changes variables so that fewer are tied together, while the form keeps exactly its values. In
 *
 * <pre>{@code
 * for (int t = 0; t < n; t += 32)
 *   for (int u = 0; u < 32 && t + u < n; u++) a[t + u] = 0;
 * }</pre>
 *
 * it takes {@code t + u} for a variable and eliminates the tile, which leaves one interval.
 */
final class ChangeOfVariables {
  /** Each step removes a variable or a coupling, but an elimination can add couplings again. */
  private static final int STEPS = 32;

  private ChangeOfVariables() {}

  /** Returns simplified constraints, or null if it turns out that there is no point. */
  static @Nullable Constraints of(Constraints start) {
    Constraints current = start;
    for (int step = 0; settle(current); step++) {
      Constraints next = step == STEPS || current.couplings() == 0 ? null : improve(current);
      if (next == null) {
        return current;
      }
      current = next;
    }
    return null;
  }

  /** Writes down the bounds that the rows imply, so that more rows are seen to be redundant. */
  private static boolean settle(Constraints constraints) {
    Box box = new Box(constraints.width());
    if (!constraints.simplify() || !box.narrow(constraints.inequalities())) {
      return false;
    }
    for (long[] bound : box.rows()) {
      constraints.add(bound);
    }
    return constraints.simplify();
  }

  private static @Nullable Constraints improve(Constraints constraints) {
    long[] form = constraints.form();
    int width = constraints.width();
    if (!CoefficientRows.fits(form)
        || constraints.inequalities().size() > FourierMotzkin.MOST_ROWS) {
      return null;
    }
    for (int v = 0; v < width; v++) {
      if (form[v] == 0 && isCoupled(constraints, v) && FourierMotzkin.isExact(constraints, v)) {
        return FourierMotzkin.real(constraints, v);
      }
    }
    for (int v = 0; v < width; v++) {
      Constraints absorbed =
          form[v] != 0 && isCoupled(constraints, v) ? absorb(constraints, v) : null;
      if (absorbed != null) {
        return absorbed;
      }
    }
    for (long[] row : constraints.inequalities()) {
      Constraints straight = CoefficientRows.degree(row) > 1 ? straighten(constraints, row) : null;
      if (straight != null) {
        return straight;
      }
    }
    return null;
  }

  /**
   * Rewrites the form so that it no longer uses this variable, and then eliminates the variable.
   */
  private static @Nullable Constraints absorb(Constraints constraints, int variable) {
    long[] form = constraints.form();
    for (int u = 0; u < constraints.width(); u++) {
      if (u != variable && form[u] != 0 && form[variable] % form[u] == 0) {
        Constraints sheared = constraints.copy();
        sheared.shear(
            u, CoefficientRows.single(constraints.width(), variable, -form[variable] / form[u], 0));
        if (!sheared.isRelaxed() && FourierMotzkin.isExact(sheared, variable)) {
          return FourierMotzkin.real(sheared, variable);
        }
      }
    }
    return null;
  }

  /**
   * Makes a row, such as the remainder {@code i - 640 * q}, a variable if fewer are then coupled.
   */
  private static @Nullable Constraints straighten(Constraints constraints, long[] row) {
    for (int v = 0; v < constraints.width(); v++) {
      if (Math.abs(row[v]) == 1) {
        long[] offset = CoefficientRows.combine(-row[v], row, 0, row);
        offset[v] = 0;
        Constraints sheared = constraints.copy();
        sheared.shear(v, offset);
        if (!settle(sheared)
            || (!sheared.isRelaxed() && sheared.couplings() < constraints.couplings())) {
          return sheared;
        }
      }
    }
    return null;
  }

  private static boolean isCoupled(Constraints constraints, int variable) {
    for (long[] row : constraints.inequalities()) {
      if (row[variable] != 0 && CoefficientRows.degree(row) > 1) {
        return true;
      }
    }
    return false;
  }
}
