package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import java.util.List;

/**
 * The elements that an access may read or write, as a function of the iteration. These are the
 * nodes of the {@link DependenceGraph}.
 *
 * @param position the number of accesses that come before it in the code
 * @param loops the loops around it, the outermost first
 */
record AccessRelation(Access access, int position, List<Counter> loops, List<Piece> pieces) {

  /** A loop's counter, as a variable of the IR and as a variable of the affine forms. */
  record Counter(Expr variable, Linear form) {}

  /** Within the domain, the subscripts have these affine forms and are in range. */
  record Piece(IterationDomain domain, List<Linear> subscripts) {}

  /** The loops that are around both accesses, the outermost first. */
  List<Counter> commonLoops(AccessRelation other) {
    int depth = 0;
    while (depth < Math.min(loops.size(), other.loops.size())
        && loops.get(depth).equals(other.loops.get(depth))) {
      depth++;
    }
    return loops.subList(0, depth);
  }
}
