package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;

/**
 * A set of iterations, as the integer points of a polyhedron.
 *
 * @param exact false if the polyhedron may hold more points than the set has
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
