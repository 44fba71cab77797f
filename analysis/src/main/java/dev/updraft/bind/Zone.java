package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.dependence.Polyhedron;

/**
 * Some iterations.
 *
 * @param exact false if it may hold more than the iterations that it stands for
 */
record Zone(Polyhedron points, boolean exact) {
  static final Zone ALL = new Zone(Polyhedron.ALL, true);
  static final Zone UNKNOWN = new Zone(Polyhedron.ALL, false);

  Zone and(Zone other) {
    return new Zone(
        other.points.equals(Polyhedron.ALL) ? points : points.and(other.points),
        exact && other.exact);
  }

  Zone atLeastZero(Linear form) {
    return new Zone(points.atLeastZero(form), exact);
  }

  Zone loosened() {
    return new Zone(points, false);
  }
}
