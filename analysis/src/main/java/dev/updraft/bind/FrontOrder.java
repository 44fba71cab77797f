package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Legality;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Proves {@link Legality.InFronts}. The fused nests have hundreds of accesses, so it tests {@link
 * UniformReferences}, and not each pair.
 */
final class FrontOrder {
  private final LoopDependences loop;
  private final PiecewiseAffine affine;

  private FrontOrder(LoopDependences loop) {
    this.loop = loop;
    this.affine = loop.collector.affine;
  }

  static boolean holds(LoopDependences loop, Legality.InFronts claim) {
    Set<Memory> written = Statements.written(loop.loop.body());
    Map<Legality.Position, List<AccessRelation>> byPosition = new LinkedHashMap<>();
    for (AccessRelation node : loop.graph.nodes()) {
      if (written.contains(node.access().memory())) {
        Legality.Position position = Objects.requireNonNull(claim.positions().get(node.access()));
        byPosition.computeIfAbsent(position, key -> new ArrayList<>()).add(node);
      }
    }
    List<Group> groups = new ArrayList<>();
    byPosition.forEach(
        (position, nodes) ->
            UniformReferences.of(nodes).forEach(set -> groups.add(new Group(position, set))));
    FrontOrder order = new FrontOrder(loop);
    return groups.stream()
        .allMatch(source -> groups.stream().allMatch(sink -> order.keeps(source, sink)));
  }

  private record Group(Legality.Position position, UniformReferences accesses) {}

  private boolean keeps(Group source, Group sink) {
    AccessRelation first = source.accesses().first();
    AccessRelation second = sink.accesses().first();
    if (!DependenceGraph.conflict(first.access(), second.access())) {
      return true;
    }
    List<Counter> common = first.commonLoops(second);
    // Within one position, two accesses that agree in all its loops are at the same point.
    boolean isOnePosition = source.position().equals(sink.position());
    int end = isOnePosition ? loop.around.size() + source.position().point().size() : common.size();
    for (int level = loop.around.size(); level < end; level++) {
      Counter carrier = common.get(level);
      if (breaks(source, sink, common.subList(0, level), pairs -> pairs.laterIn(carrier))) {
        return false;
      }
    }
    return isOnePosition
        || first.position() > second.position()
        || !breaks(source, sink, common, pairs -> pairs);
  }

  /**
   * Whether some pair that agrees in these loops, and is in the original order, loses that order.
   */
  private boolean breaks(
      Group source, Group sink, List<Counter> same, UnaryOperator<InstancePairs> inOrder) {
    return source
        .accesses()
        .anyPair(
            sink.accesses(),
            same,
            pairs -> isBroken(inOrder.apply(pairs), source.position(), sink.position()));
  }

  private boolean isBroken(InstancePairs pairs, Legality.Position source, Legality.Position sink) {
    InstancePairs notLater = pairs.notAbove(affine.of(source.front()), affine.of(sink.front()));
    if (notLater.isEmpty()) {
      return false;
    }
    for (int i = 0; i < source.point().size(); i++) {
      Expr from = source.point().get(i);
      Expr to = sink.point().get(i);
      Expr zero = from.like(0);
      if (!notLater.notAbove(affine.of(from.plus(-1)), affine.of(to)).isEmpty()
          || !notLater
              .notAbove(affine.of(zero.minus(from).plus(-1)), affine.of(zero.minus(to)))
              .isEmpty()) {
        return true;
      }
    }
    return false;
  }
}
