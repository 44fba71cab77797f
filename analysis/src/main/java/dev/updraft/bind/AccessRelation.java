package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.ir.Access;
import java.util.List;

/**
 * The elements that an access may touch, iteration by iteration.
 *
 * @param loops the counters of the loops around it, the root's first
 */
record AccessRelation(Access access, List<Linear> loops, List<Reach> reaches) {

  /** Within a zone, the subscripts are affine and in range. */
  record Reach(IterationDomain domain, List<Linear> subscripts) {}
}
