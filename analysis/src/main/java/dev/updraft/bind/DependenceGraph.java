package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.ir.Access;
import dev.updraft.ir.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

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
    List<Dependence> found = new ArrayList<>(1);
    if (!nodes.isEmpty()) {
      anyConflict(
          nodes,
          List.of(),
          nodes.get(0).loops().get(0),
          (write, other) -> {
            edge(write, other, 0).or(() -> edge(other, write, 0)).ifPresent(found::add);
            return !found.isEmpty();
          });
    }
    return found.stream().findFirst();
  }

  /**
   * Whether a loop can be moved out to just inside some parallel loops, and be parallel there: no
   * edge among some nodes has a distance of 0 in all of those and another distance in this loop. It
   * does not matter which loops lie between.
   *
   * @param among one that is outside the loop counts as if each iteration repeated it
   */
  boolean isParallel(Counter loop, List<Counter> outer, List<AccessRelation> among) {
    return !anyConflict(
        among,
        outer,
        loop,
        (write, other) -> {
          InstancePairs pairs = InstancePairs.of(write, other, outer, loop, variables);
          return !pairs.laterIn(loop).isEmpty() || !pairs.earlierIn(loop).isEmpty();
        });
  }

  /** The edge from one node to another that has a distance of 0 in so many loops. */
  Optional<Dependence> edge(AccessRelation source, AccessRelation sink, int level) {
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

  /**
   * Whether a test holds for some write and another node, or itself, that may meet in different
   * iterations of a loop.
   */
  private static boolean anyConflict(
      List<AccessRelation> among,
      List<Counter> same,
      Counter loop,
      BiPredicate<AccessRelation, AccessRelation> test) {
    List<UniformReferences> sets = UniformReferences.of(among);
    for (int i = 0; i < sets.size(); i++) {
      UniformReferences writes = sets.get(i);
      for (int j = 0; j < sets.size() && !writes.sample().isLoad(); j++) {
        UniformReferences others = sets.get(j);
        if ((others.sample().isLoad() || j >= i)
            && conflict(writes.sample(), others.sample())
            && writes.anyPair(others, same, loop, test)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Two loads can run in any order, and so can two additions. */
  static boolean conflict(Access a, Access b) {
    return (a.mode() != b.mode() || a.mode() == Access.Mode.STORE)
        && a.memory().storage() != Memory.Storage.PRIVATE
        && a.memory().equals(b.memory());
  }
}
