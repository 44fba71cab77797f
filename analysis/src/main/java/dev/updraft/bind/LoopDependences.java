package dev.updraft.bind;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refused;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Promises;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * The dependences within one execution of a loop, for the values at one entry. Transformations ask
 * it what they may do, and binding asks it whether that still holds.
 */
public final class LoopDependences {
  /** Two accesses to one memory, of which at least one writes. */
  public record Conflict(Access source, Access sink) {}

  final List<Loop> around;
  final Loop loop;
  final AccessCollector collector;
  final DependenceGraph graph;
  private final Map<Access, AccessRelation> nodes = new LinkedHashMap<>();
  private final Map<Conflict, Boolean> carried = new HashMap<>();

  /**
   * Throws {@link Refused} if the loop is sure to fault.
   *
   * @param around the loops that the host repeats around it, the outermost first. No guard of these
   *     or of the loop may be other than true
   */
  public LoopDependences(List<Loop> around, Loop loop, ToLongFunction<Expr> entry) {
    this.around = around;
    this.loop = loop;
    Loop whole = loop;
    for (int i = around.size() - 1; i >= 0; i--) {
      whole = around.get(i).withBody(List.of(whole));
    }
    PiecewiseAffine affine = new PiecewiseAffine(entry);
    collector = new AccessCollector(whole, affine);
    graph = new DependenceGraph(collector.relations, affine.symbols);
    collector.relations.forEach(relation -> nodes.put(relation.access(), relation));
  }

  /** Whether a transformation's claim holds for the values at an entry. */
  public static boolean holds(Legality legality, ToLongFunction<Expr> entry) {
    try {
      return new LoopDependences(legality.around(), legality.loop(), entry).holds(legality.claim());
    } catch (Refused surelyFaults) {
      return false;
    }
  }

  public boolean holds(Legality.Claim claim) {
    if (claim instanceof Legality.Independent independent) {
      return independent.sources().stream()
          .allMatch(
              source -> independent.sinks().stream().noneMatch(sink -> depends(source, sink)));
    } else if (claim instanceof Legality.OrderedBy ordered) {
      return conflicts().stream().allMatch(pair -> keepsOrder(pair, ordered.times()));
    } else if (claim instanceof Legality.InWindows windows) {
      return conflicts().stream().allMatch(pair -> keepsWindows(pair, windows.windows()));
    } else if (claim instanceof Legality.InFronts fronts) {
      return FrontOrder.holds(this, fronts);
    }
    return collector.possible.isEmpty();
  }

  /** The pairs of accesses between which there may be a dependence, in both directions. */
  public List<Conflict> conflicts() {
    return conflicts(Set.of());
  }

  /** The same outside some memories. */
  public List<Conflict> conflicts(Set<Memory> except) {
    List<Conflict> pairs = new ArrayList<>();
    for (Access source : nodes.keySet()) {
      for (Access sink : except.contains(source.memory()) ? Set.<Access>of() : nodes.keySet()) {
        if (DependenceGraph.conflict(source, sink)) {
          pairs.add(new Conflict(source, sink));
        }
      }
    }
    return pairs;
  }

  /** Whether the sink may use an element in a later iteration than the source does. */
  public boolean isCarried(Conflict pair) {
    return carried.computeIfAbsent(pair, key -> edge(key, around.size()).isPresent());
  }

  /** Whether the sink may use an element after the source, in the same iteration or a later one. */
  public boolean depends(Access source, Access sink) {
    AccessRelation first = nodes.get(source);
    AccessRelation second = nodes.get(sink);
    if (first == null || second == null || !DependenceGraph.conflict(source, sink)) {
      return false;
    }
    boolean found = isCarried(new Conflict(source, sink));
    for (int level = first.commonLoops(second).size(); level > around.size() && !found; level--) {
      found = graph.edge(first, second, level).isPresent();
    }
    return found;
  }

  /** Whether no two iterations share an element that is written, outside some memories. */
  public boolean isParallel(Set<Memory> except) {
    return conflicts(except).stream().noneMatch(this::isCarried);
  }

  /** The same for all memories, tested for whole sets of accesses. */
  public boolean isParallel() {
    List<AccessRelation.Counter> outer =
        around.stream().map(one -> collector.counters.get(one.counter())).toList();
    AccessRelation.Counter own = collector.counters.get(loop.counter());
    return own == null || graph.isParallel(own, outer, graph.nodes());
  }

  /** Of a parallel loop's phases, the inner loops that are parallel too, by their counters. */
  public Set<Expr> parallelWithin(List<Phase> phases, Promises promises) {
    ParallelLoops parallel = new ParallelLoops(promises, collector, graph);
    if (collector.counters.containsKey(loop.counter())) {
      parallel.findIn(around, phases);
    }
    return parallel.counters;
  }

  private boolean keepsOrder(Conflict pair, Map<Access, Expr> times) {
    return isOrdered(
        pair,
        around.size(),
        Objects.requireNonNull(times.get(pair.source())),
        Objects.requireNonNull(times.get(pair.sink())));
  }

  private boolean keepsWindows(Conflict pair, Map<Access, Legality.Window> windows) {
    Legality.Window source = Objects.requireNonNull(windows.get(pair.source()));
    Legality.Window sink = Objects.requireNonNull(windows.get(pair.sink()));
    // Two parts have only the transformed loop in common, and may meet within one of its
    // iterations.
    int levels = source.part() == sink.part() ? source.depth() : 2;
    return IntStream.range(around.size(), around.size() + levels)
        .allMatch(level -> isOrdered(pair, level, source.latest(), sink.earliest()));
  }

  /** Whether the sink has the later time in each dependence of a level. */
  private boolean isOrdered(Conflict pair, int level, Expr ofSource, Expr ofSink) {
    Optional<Dependence> edge = edge(pair, level);
    return edge.isEmpty()
        || edge.get()
            .instances()
            .notAbove(collector.affine.of(ofSource), collector.affine.of(ofSink))
            .isEmpty();
  }

  private Optional<Dependence> edge(Conflict pair, int level) {
    AccessRelation source = nodes.get(pair.source());
    AccessRelation sink = nodes.get(pair.sink());
    return source == null || sink == null ? Optional.empty() : graph.edge(source, sink, level);
  }
}
