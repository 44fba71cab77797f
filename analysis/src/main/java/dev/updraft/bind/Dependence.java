package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.ir.Access;
import dev.updraft.plan.DependenceText;
import java.util.List;
import java.util.Optional;

/**
 * An edge of the {@link DependenceGraph}: the source accesses an element, the sink accesses it
 * later, and their order matters. In
 *
 * <pre>{@code
 * for (int i = 1; i < n; i++)
 *   for (int j = 0; j < n - 1; j++) g[i][j] = g[i - 1][j + 1];
 * }</pre>
 *
 * a flow dependence leads from the store to the load. The loop over {@code i} carries it, and its
 * distances are 1 in {@code i} and -1 in {@code j}.
 *
 * @param level the number of common loops, from the outermost, in which the distance is 0
 * @param instances the pairs of iterations between which it holds
 */
record Dependence(AccessRelation source, AccessRelation sink, int level, InstancePairs instances) {

  /** What the two accesses do. An addition to an element counts as a read and as a write. */
  enum Type {
    /** The sink reads what the source has written. */
    FLOW,
    /** The sink overwrites what the source has read. */
    ANTI,
    /** The sink overwrites what the source has written. */
    OUTPUT
  }

  Type type() {
    if (source.access().isLoad()) {
      return Type.ANTI;
    }
    return sink.access().mode() == Access.Mode.STORE ? Type.OUTPUT : Type.FLOW;
  }

  /** The loops around both accesses, the outermost first. */
  List<Counter> loops() {
    return source.commonLoops(sink);
  }

  /** The outermost loop in which the two iterations differ. Empty if it is loop-independent. */
  Optional<Counter> carrier() {
    return level < loops().size() ? Optional.of(loops().get(level)) : Optional.empty();
  }

  /**
   * Bounds the sink's counter minus the source's, in one of the {@link #loops}. This calls the
   * solver, so it is not computed until it is asked for.
   */
  Interval distance(Counter loop) {
    return instances.distance(loop);
  }

  /** Describes a carried dependence in the words of the program's source. */
  String describe() {
    Interval range = distance(carrier().orElseThrow());
    int distance = instances.isExact() && range.low() == range.high() ? (int) range.low() : 0;
    return type() == Type.ANTI
        ? DependenceText.describe(sink.access(), source.access(), -distance)
        : DependenceText.describe(source.access(), sink.access(), distance);
  }
}
