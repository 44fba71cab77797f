package dev.updraft.dependence;

import java.util.ArrayList;
import java.util.List;

/**
 * Pugh's Omega test, as a prover of emptiness with a budget. Variables are eliminated exactly while
 * that is possible. After that, a point would lie in the dark shadow or on one of a few planes
 * close to a bound, and each is searched in turn.
 */
final class Omega {
  /** The budget is counted in rows visited. Spending it all takes a few milliseconds. */
  private long budget = 30_000;

  /** The planes {@code row == 0}, {@code row == 1} and so on. */
  private record Planes(long[] row, long count) {}

  /** Whether the constraints are proved to have no point. This changes its argument. */
  boolean provesEmpty(Constraints start) {
    List<Constraints> cases = budget < 0 ? null : Delinearisation.cases(start);
    if (cases == null) {
      return provesEmptyByElimination(start);
    }
    for (Constraints split : cases) {
      budget -= split.inequalities().size();
      if (!provesEmpty(split)) {
        return false;
      }
    }
    return true;
  }

  private boolean provesEmptyByElimination(Constraints start) {
    Constraints constraints = start;
    while (constraints.simplify()) {
      int rows = constraints.inequalities().size();
      budget -= rows;
      int variable = FourierMotzkin.cheapest(constraints, constraints.width());
      if (variable < 0 || budget < 0 || rows > FourierMotzkin.MOST_ROWS) {
        return false;
      }
      if (!FourierMotzkin.isExact(constraints, variable)) {
        return provesEmptyByCases(constraints, variable);
      }
      constraints = FourierMotzkin.real(constraints, variable);
    }
    return true;
  }

  private boolean provesEmptyByCases(Constraints constraints, int variable) {
    Box box = new Box(constraints.width());
    if (!box.narrow(constraints.inequalities())) {
      return true;
    }
    Planes slab = thinnestSlab(constraints, box);
    if (slab.count() <= 2) {
      return provesEmptyOn(constraints, List.of(slab));
    }
    if (provesEmpty(FourierMotzkin.real(constraints, variable))) {
      return true;
    }
    List<Planes> splinters = splinters(constraints, variable, 1);
    List<Planes> fromAbove = splinters(constraints, variable, -1);
    splinters = count(fromAbove) < count(splinters) ? fromAbove : splinters;
    if (slab.count() <= count(splinters)) {
      return provesEmptyOn(constraints, List.of(slab));
    }
    return provesEmpty(FourierMotzkin.dark(constraints, variable))
        && provesEmptyOn(constraints, splinters);
  }

  private boolean provesEmptyOn(Constraints constraints, List<Planes> cases) {
    if (count(cases) > budget) {
      return false;
    }
    for (Planes planes : cases) {
      for (long i = 0; i < planes.count(); i++) {
        Constraints plane = constraints.copy();
        plane.addEquality(CoefficientRows.plus(planes.row(), -i));
        budget -= plane.inequalities().size();
        if (budget < 0 || !provesEmpty(plane)) {
          return false;
        }
      }
    }
    return true;
  }

  /** The fewest parallel planes that are known to hold every point. */
  private static Planes thinnestSlab(Constraints constraints, Box box) {
    Planes best = new Planes(constraints.form(), Long.MAX_VALUE);
    List<long[]> rows = box.rows();
    rows.addAll(constraints.inequalities());
    for (long[] row : rows) {
      long[] opposite = CoefficientRows.find(rows, -1, row);
      long most =
          opposite == null
              ? box.max(row)
              : CoefficientRows.add(
                  CoefficientRows.constant(row), CoefficientRows.constant(opposite));
      if (most != CoefficientRows.OVERFLOW && most < best.count() - 1) {
        best = new Planes(row, Math.max(0, most + 1));
      }
    }
    return best;
  }

  /** The planes near the bounds on one side that hold every point outside the dark shadow. */
  private static List<Planes> splinters(Constraints constraints, int variable, int side) {
    long largest = 1;
    for (long[] row : constraints.inequalities()) {
      largest = Math.max(largest, -side * row[variable]);
    }
    List<Planes> splinters = new ArrayList<>();
    for (long[] row : constraints.inequalities()) {
      long a = side * row[variable];
      if (a > 1) {
        splinters.add(new Planes(row, a + Math.floorDiv(-a, largest)));
      }
    }
    return splinters;
  }

  private static double count(List<Planes> cases) {
    double count = 0;
    for (Planes planes : cases) {
      count += (double) planes.count();
    }
    return count;
  }
}
