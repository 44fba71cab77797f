package dev.updraft.bind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/** The edges of the graph, against the dependences that running every iteration shows. */
class DependenceGraphPropertiesTest {
  @Property(seed = "3", tries = 600, shrinking = ShrinkingMode.OFF)
  void edgesAndDistancesAreExactForAffineNests(@ForAll long seed) {
    check(new RandomNest(seed, true), true);
  }

  @Property(seed = "4", tries = 600, shrinking = ShrinkingMode.OFF)
  void everyDependenceOfAnyNestLiesWithinAnEdge(@ForAll long seed) {
    check(new RandomNest(seed, false), false);
  }

  private static void check(RandomNest sample, boolean affine) {
    Loop root = sample.nest.root();
    Enumeration run = new Enumeration(root, sample.locals);
    List<Access> accesses = Statements.all(root.body(), Access.class);
    Assume.that(run.outOfBounds.isEmpty() && Set.copyOf(accesses).size() == accesses.size());
    PiecewiseAffine forms = new PiecewiseAffine(run::value);
    DependenceGraph graph =
        new DependenceGraph(new AccessCollector(root, forms).relations, forms.symbols);
    List<Access> stores = accesses.stream().filter(access -> !access.isLoad()).toList();
    boolean exact =
        affine
            && stores.stream()
                .allMatch(one -> stores.stream().filter(one::sameElement).count() == 1);
    List<Dependence> all = new ArrayList<>();
    for (AccessRelation source : graph.nodes()) {
      for (AccessRelation sink : graph.nodes()) {
        List<Dependence> edges = graph.edges(source, sink);
        all.addAll(edges);
        if (source.access().isLoad() && sink.access().isLoad()) {
          assertEquals(List.of(), edges);
        } else {
          compare(source, sink, edges, run, exact);
        }
      }
    }
    assertEquals(
        all.stream().anyMatch(edge -> edge.level() == 0), graph.carriedByRoot().isPresent());
    Statistics.collect(all.stream().anyMatch(edge -> edge.level() > 0));
    Statistics.coverage(inner -> inner.check(true).percentage((Double share) -> share > 10));
  }

  private static void compare(
      AccessRelation source,
      AccessRelation sink,
      List<Dependence> edges,
      Enumeration run,
      boolean exact) {
    List<AccessRelation.Counter> loops = source.commonLoops(sink);
    List<Expr> counters = loops.stream().map(AccessRelation.Counter::variable).toList();
    Map<Integer, List<List<Long>>> byLevel = new HashMap<>();
    for (List<Long> vector : run.distances(source.access(), sink.access(), counters)) {
      int level = (int) vector.stream().takeWhile(distance -> distance == 0).count();
      byLevel.computeIfAbsent(level, key -> new ArrayList<>()).add(vector);
    }
    for (Dependence edge : edges) {
      List<List<Long>> vectors = byLevel.remove(edge.level());
      assertTrue(vectors != null || !exact, "an edge that no iterations have");
      for (int depth = 0; vectors != null && depth < loops.size(); depth++) {
        int at = depth;
        Interval seen =
            vectors.stream()
                .map(vector -> new Interval(vector.get(at), vector.get(at)))
                .reduce(Interval::hull)
                .orElseThrow();
        Interval proved = edge.distance(loops.get(depth));
        assertEquals(proved, exact ? seen : proved.hull(seen));
      }
    }
    assertEquals(Map.of(), byLevel, "dependences without an edge");
  }
}
