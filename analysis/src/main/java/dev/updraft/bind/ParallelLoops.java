package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.InnerFission;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the inner loops of each phase whose iterations can run on different threads, and the arrays
 * that must be private in them. Where such loops stand side by side, {@link InnerFission} gives
 * each a phase of its own.
 */
final class ParallelLoops {
  /** So many points keep any device busy, so a further split would only add traffic. */
  private static final double ENOUGH_POINTS = 1 << 18;

  /** A loop with a constant trip count below this is not worth a kernel of its own. */
  private static final int SHORTEST_SPLIT = 16;

  /** A kernel counts the points of its outer axes in an int. This matters from the fifth axis. */
  private static final int UNLIMITED_AXES = 4;

  /**
   * What lies around a body.
   *
   * @param all the loops, the root first
   * @param parallel those of them that are parallel
   * @param fixed whether all are counted, with trips that are known at entry
   */
  private record Around(List<Counter> all, List<Counter> parallel, boolean fixed, double points) {
    boolean allowsSplit() {
      return fixed && all.equals(parallel) && points < ENOUGH_POINTS;
    }
  }

  /** The counters of the parallel inner loops. */
  final Set<Expr> counters = new HashSet<>();

  /** The private arrays of the root and of those loops, where they have any. */
  final Map<Expr, Set<Memory>> privateIn = new HashMap<>();

  private final Promises promises;
  private final AccessCollector collector;
  private final DependenceGraph dependences;
  private @Nullable ScratchArrays privates;

  /** How many of the loops around each body the host repeats. They count as parallel here. */
  private int onHost;

  ParallelLoops(Promises promises, AccessCollector collector, DependenceGraph dependences) {
    this.promises = promises;
    this.collector = collector;
    this.dependences = dependences;
  }

  /** Looks at a parallel nest of a transformed plan, within the loops that the host repeats. */
  void findIn(List<Loop> sequential, List<Phase> phases) {
    onHost = sequential.size();
    for (Phase phase : phases) {
      Expr root = phase.root().counter();
      List<Counter> outer = new ArrayList<>();
      sequential.forEach(loop -> outer.add(collector.counters.get(loop.counter())));
      outer.add(Objects.requireNonNull(collector.counters.get(root)));
      if (!phase.candidates().isEmpty()) {
        Around around = new Around(outer, outer, false, collector.extents.getOrDefault(root, 1));
        visit(phase.body(), around, nodes(phase.body()));
      }
    }
  }

  /** Looks at a plan whose root is parallel. */
  void findIn(Plan plan, ScratchArrays privates) {
    this.privates = privates;
    Expr root = plan.root().counter();
    List<Counter> outer = List.of(Objects.requireNonNull(collector.counters.get(root)));
    Around around = new Around(outer, outer, true, collector.extents.getOrDefault(root, 1));
    privateIn.put(root, privates.inRoot());
    for (int i = 0; i < plan.phases().size(); i++) {
      Phase phase = plan.phases().get(i);
      if (i == plan.phases().size() - 1 && !plan.root().carried().isEmpty()) {
        spreadSums(phase, around);
      } else if (!phase.candidates().isEmpty()) {
        visit(phase.body(), around, nodes(phase.body()));
      }
    }
    privateIn.keySet().removeIf(counter -> !counter.equals(root) && !counters.contains(counter));
    privateIn.values().removeIf(Set::isEmpty);
  }

  /**
   * A guess that needs no values. It is false for a loop such as the {@code k} of {@code c[i][j] +=
   * a[i][k] * b[k][j]}.
   */
  static boolean looksIndependent(Phase phase, Loop loop, Set<Memory> scratch) {
    return Statements.all(phase.body(), Access.class).stream()
        .filter(access -> access.mode() == Access.Mode.STORE)
        .filter(access -> access.memory().storage() == Memory.Storage.HOST)
        .filter(access -> !scratch.contains(access.memory()))
        .allMatch(store -> store.subscripts().stream().anyMatch(loop.counter()::uses));
  }

  /** A reduction cannot be split over a loop that lies inside a sequential one. */
  private void spreadSums(Phase phase, Around root) {
    List<AccessRelation> nodes = nodes(phase.body());
    Around around = root;
    for (Loop loop : phase.candidates()) {
      Counter counter = collector.counters.get(loop.counter());
      if (counter == null) {
        return;
      }
      around = enter(loop, counter, true, around, nodes);
      if (!counters.contains(loop.counter())) {
        return;
      }
    }
  }

  /** {@code nodes} are the accesses that will be in one kernel with the body. */
  private void visit(List<Statement> body, Around around, List<AccessRelation> nodes) {
    Optional<Loop> only = InnerFission.onlyLoop(body);
    if (only.isPresent()) {
      visit(only.get(), around, nodes);
    } else if (around.allowsSplit() && body.stream().noneMatch(Clear.class::isInstance)) {
      for (Statement statement : body) {
        if (statement instanceof Loop loop && loop.carried().isEmpty()) {
          visitApart(loop, around);
        }
      }
    }
  }

  private void visitApart(Loop loop, Around around) {
    List<Loop> nest = Statements.all(List.of(loop), Loop.class);
    if (nest.stream().anyMatch(ParallelLoops::isLong)
        && !Statements.written(loop.body()).isEmpty()) {
      visit(loop, around, nodes(loop.body()));
    }
    if (nest.stream().noneMatch(one -> isLong(one) && counters.contains(one.counter()))) {
      nest.forEach(one -> counters.remove(one.counter()));
    }
  }

  private static boolean isLong(Loop loop) {
    return loop.isCounted()
        && (!loop.count().isConstant() || loop.count().bits() >= SHORTEST_SPLIT);
  }

  private void visit(Loop loop, Around around, List<AccessRelation> nodes) {
    Counter counter = collector.counters.get(loop.counter());
    if (counter != null) {
      boolean candidate = InnerFission.isCandidate(loop, promises);
      visit(loop.body(), enter(loop, counter, candidate, around, nodes), nodes);
    }
  }

  /** Records the loop if it is parallel, and returns what lies around its body. */
  private Around enter(
      Loop loop, Counter counter, boolean candidate, Around around, List<AccessRelation> nodes) {
    List<Counter> all = with(around.all(), counter);
    boolean fixed = around.fixed() && loop.isCounted() && loop.count().isKnownAtEntry();
    Integer extent = collector.extents.get(loop.counter());
    int axes = around.parallel().size() - onHost;
    if (candidate
        && extent != null
        && axes < promises.collapse()
        && (axes < UNLIMITED_AXES || around.points() * extent <= Integer.MAX_VALUE)) {
      Set<Memory> own = fixed && privates != null ? privates.in(all) : Set.of();
      List<AccessRelation> open =
          StrideTest.undecided(nodes, counter, around.parallel(), own, collector.affine.symbols);
      if (dependences.isParallel(counter, around.parallel(), open)) {
        counters.add(loop.counter());
        privateIn.put(loop.counter(), own);
        return new Around(all, with(around.parallel(), counter), fixed, around.points() * extent);
      }
    }
    return new Around(all, around.parallel(), fixed, around.points());
  }

  private List<AccessRelation> nodes(List<Statement> body) {
    Set<Statement> own = new HashSet<>(Statements.all(body, Access.class));
    return dependences.nodes().stream().filter(node -> own.contains(node.access())).toList();
  }

  private static List<Counter> with(List<Counter> loops, Counter inner) {
    List<Counter> longer = new ArrayList<>(loops);
    longer.add(inner);
    return longer;
  }
}
