package dev.updraft.dependence;

import java.util.ArrayList;
import java.util.List;

/**
 * A polyhedron being worked on: rows that are zero, rows that are not negative, and a form whose
 * values every change of variables preserves. A row that overflows is dropped, which only adds
 * points.
 */
final class Constraints {
  private final List<long[]> equalities = new ArrayList<>();
  private List<long[]> inequalities = new ArrayList<>();
  private long[] form;
  private boolean contradictory;
  private boolean relaxed;

  Constraints(long[] form) {
    this.form = form;
  }

  /** The number of variables. */
  int width() {
    return form.length - 1;
  }

  /** May hold {@link CoefficientRows#OVERFLOW}. */
  long[] form() {
    return form;
  }

  List<long[]> equalities() {
    return equalities;
  }

  /** No two have the same coefficients, and no coefficients have a common factor. */
  List<long[]> inequalities() {
    return inequalities;
  }

  /** Whether a condition has been dropped because it overflowed. */
  boolean isRelaxed() {
    return relaxed;
  }

  /** The same form, with no conditions yet. */
  Constraints blank() {
    Constraints blank = new Constraints(form);
    blank.contradictory = contradictory;
    blank.relaxed = relaxed;
    return blank;
  }

  Constraints copy() {
    Constraints copy = blank();
    copy.equalities.addAll(equalities);
    copy.inequalities.addAll(inequalities);
    return copy;
  }

  /** Requires {@code row >= 0}. */
  void add(long[] row) {
    if (!CoefficientRows.fits(row)) {
      relaxed = true;
      return;
    }
    long gcd = CoefficientRows.gcd(row);
    if (gcd == 0) {
      contradictory |= CoefficientRows.constant(row) < 0;
      return;
    }
    long[] tight = CoefficientRows.divide(row, gcd);
    for (int i = 0; i < inequalities.size(); i++) {
      long[] other = inequalities.get(i);
      if (CoefficientRows.parallel(other, 1, tight)) {
        inequalities.set(
            i, CoefficientRows.constant(other) <= CoefficientRows.constant(tight) ? other : tight);
        return;
      }
    }
    inequalities.add(tight);
  }

  /** Requires {@code row == 0}. */
  void addEquality(long[] row) {
    if (!CoefficientRows.fits(row)) {
      relaxed = true;
      return;
    }
    long gcd = CoefficientRows.gcd(row);
    if (gcd == 0) {
      contradictory |= CoefficientRows.constant(row) != 0;
    } else if (CoefficientRows.constant(row) % gcd != 0) {
      contradictory = true;
    } else {
      equalities.add(CoefficientRows.divide(row, gcd));
    }
  }

  /**
   * Solves every equality, and drops the rows that single variables' bounds imply.
   *
   * @return false if that shows that there is no point
   */
  boolean simplify() {
    do {
      while (!contradictory && !equalities.isEmpty()) {
        reduceEquality();
      }
      findEqualities();
    } while (!contradictory && !equalities.isEmpty());
    Box box = box();
    List<long[]> kept = new ArrayList<>();
    for (long[] row : inequalities) {
      if (!box.implies(row) || CoefficientRows.degree(row) == 1) {
        kept.add(row);
      }
    }
    inequalities = kept;
    return !contradictory;
  }

  /** The bounds that rows of one variable give. */
  Box box() {
    Box box = new Box(width());
    for (long[] row : inequalities) {
      if (CoefficientRows.degree(row) == 1) {
        box.narrow(row);
      }
    }
    return box;
  }

  /** The number of rows that tie variables together. */
  int couplings() {
    int count = 0;
    for (long[] row : inequalities) {
      count += CoefficientRows.degree(row) > 1 ? 1 : 0;
    }
    return count;
  }

  /** Puts {@code variable + offset} in the place of the variable. */
  void shear(int variable, long[] offset) {
    List<long[]> oldEqualities = new ArrayList<>(equalities);
    List<long[]> oldInequalities = inequalities;
    equalities.clear();
    inequalities = new ArrayList<>();
    for (long[] row : oldEqualities) {
      addEquality(sheared(row, variable, offset));
    }
    for (long[] row : oldInequalities) {
      if (row[variable] == 0) {
        inequalities.add(row);
      }
    }
    for (long[] row : oldInequalities) {
      if (row[variable] != 0) {
        add(sheared(row, variable, offset));
      }
    }
    form = CoefficientRows.fits(form) ? sheared(form, variable, offset) : form;
  }

  private static long[] sheared(long[] row, int variable, long[] offset) {
    return row[variable] == 0 ? row : CoefficientRows.combine(1, row, row[variable], offset);
  }

  /**
   * One step of Euclid's algorithm on the first equality. It removes a variable whose coefficient
   * is 1 or -1, and otherwise makes the other coefficients smaller than the least.
   */
  private void reduceEquality() {
    long[] row = equalities.get(0);
    int pivot = -1;
    for (int v = 0; v < width(); v++) {
      if (row[v] != 0 && (pivot < 0 || Math.abs(row[v]) <= Math.abs(row[pivot]))) {
        pivot = v;
      }
    }
    long[] offset = new long[row.length];
    for (int i = 0; i < row.length; i++) {
      offset[i] = -(row[i] / row[pivot]);
    }
    if (Math.abs(row[pivot]) != 1) {
      offset[pivot] = 0;
    }
    shear(pivot, offset);
  }

  /** Two opposite rows with no room between them are an equality, or a contradiction. */
  private void findEqualities() {
    for (int i = 0; i < inequalities.size(); i++) {
      long[] row = inequalities.get(i);
      for (int j = 0; j < i; j++) {
        long[] other = inequalities.get(j);
        if (CoefficientRows.constant(row) <= -CoefficientRows.constant(other)
            && CoefficientRows.parallel(row, -1, other)) {
          contradictory |= CoefficientRows.constant(row) < -CoefficientRows.constant(other);
          equalities.add(row);
          inequalities.remove(i);
          inequalities.remove(j);
          return;
        }
      }
    }
  }
}
