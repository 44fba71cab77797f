package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.ir.Access;
import dev.updraft.ir.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The dependences of a plan for the values at one entry. The nodes are the accesses of all its
 * inner nests and phases. Two nodes have at most one {@link Dependence} in each direction for each
 * loop around both, and one that is loop-independent.
 *
 * <p>The graph is built on the program's thread for each new size, so it stores no edges: each
 * query solves only for those that it asks about. It has every dependence that exists, and no other
 * where subscripts and conditions are affine. The exception is a store to the same place as an
 * earlier store of its block, which counts as running wherever either does.
 *
 * <p>Accesses to an array that an iteration allocates for itself have no edges, so a transformation
 * must keep them together and in order.
 */
final class DependenceGraph {
  private final List<AccessRelation> nodes;
  private final SymbolicVariables variables;

  DependenceGraph(List<AccessRelation> nodes, SymbolicVariables variables) {
    this.nodes = nodes;
    this.variables = variables;
  }

  /** In the order of the code. */
  List<AccessRelation> nodes() {
    return nodes;
  }

  /** The edges from one node to another, by their levels from the outermost. */
  List<Dependence> edges(AccessRelation source, AccessRelation sink) {
    List<Dependence> edges = new ArrayList<>();
    if (conflict(source.access(), sink.access())) {
      for (int level = 0; level <= source.commonLoops(sink).size(); level++) {
        edge(source, sink, level).ifPresent(edges::add);
      }
    }
    return edges;
  }

  /** Some edge that the outermost loop carries. Without one, its iterations are independent. */
  Optional<Dependence> carriedByRoot() {
    for (Pair pair : conflicts(nodes)) {
      Optional<Dependence> edge = edge(pair.write(), pair.other(), 0);
      if (edge.isEmpty() && pair.write().position() != pair.other().position()) {
        edge = edge(pair.other(), pair.write(), 0);
      }
      if (edge.isPresent()) {
        return edge;
      }
    }
    return Optional.empty();
  }

  /**
   * Whether a loop can be moved out to just inside some parallel loops, and be parallel there: no
   * edge among some nodes has a distance of 0 in all of those and another distance in this loop.
   * That takes one test for each pair of nodes, whichever loops lie between.
   *
   * @param among one that is outside the loop counts as if each iteration repeated it
   */
  boolean isParallel(Counter loop, List<Counter> outer, List<AccessRelation> among) {
    for (Pair pair : conflicts(among)) {
      InstancePairs pairs = InstancePairs.of(pair.write(), pair.other(), outer, loop, variables);
      if (!pairs.laterIn(loop).isEmpty() || !pairs.earlierIn(loop).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  private Optional<Dependence> edge(AccessRelation source, AccessRelation sink, int level) {
    List<Counter> common = source.commonLoops(sink);
    Counter carrier = level < common.size() ? common.get(level) : null;
    if (carrier == null && source.position() >= sink.position()) {
      return Optional.empty();
    }
    InstancePairs all =
        InstancePairs.of(source, sink, common.subList(0, level), carrier, variables);
    InstancePairs ordered = carrier == null ? all : all.laterIn(carrier);
    return ordered.isEmpty()
        ? Optional.empty()
        : Optional.of(new Dependence(source, sink, level, ordered));
  }

  private record Pair(AccessRelation write, AccessRelation other) {}

  /** Each pair of nodes whose order may matter, once. A store is also paired with itself. */
  private static List<Pair> conflicts(List<AccessRelation> among) {
    List<Pair> pairs = new ArrayList<>();
    for (AccessRelation write : among) {
      if (write.access().isLoad()) {
        continue;
      }
      for (AccessRelation other : among) {
        if ((other.access().isLoad() || other.position() >= write.position())
            && conflict(write.access(), other.access())) {
          pairs.add(new Pair(write, other));
        }
      }
    }
    return pairs;
  }

  /** Two loads can run in any order, and so can two additions. */
  private static boolean conflict(Access a, Access b) {
    return (a.mode() != b.mode() || a.mode() == Access.Mode.STORE)
        && a.memory().storage() != Memory.Storage.PRIVATE
        && a.memory().equals(b.memory());
  }
}
