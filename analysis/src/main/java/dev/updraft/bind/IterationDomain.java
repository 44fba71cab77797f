package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;

/**
 * Some iterations.
 *
 * @param exact false if it may hold more than the iterations that it stands for
 */
record IterationDomain(Polyhedron points, boolean exact) {
  static final IterationDomain ALL = new IterationDomain(Polyhedron.ALL, true);
  static final IterationDomain UNKNOWN = new IterationDomain(Polyhedron.ALL, false);

  IterationDomain and(IterationDomain other) {
    return new IterationDomain(
        other.points.equals(Polyhedron.ALL) ? points : points.and(other.points),
        exact && other.exact);
  }

  IterationDomain atLeastZero(Linear form) {
    return new IterationDomain(points.atLeastZero(form), exact);
  }

  IterationDomain overApproximated() {
    return new IterationDomain(points, false);
  }
}
