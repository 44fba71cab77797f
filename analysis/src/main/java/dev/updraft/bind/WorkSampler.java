package dev.updraft.bind;

import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Phase;
import dev.updraft.plan.ScheduleTree;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * Estimates the work of loops from three of their iterations. Unlike the largest trip counts, that
 * is about right for triangular loops and for the pieces of a loop that has been split.
 */
final class WorkSampler extends ExprInterpreter {
  private static final int SAMPLES = 3;

  /** The trips that are assumed for a loop whose bound depends on data. */
  private static final int GUESSED_TRIPS = 16;

  private final ToLongFunction<Expr> entry;
  private final Map<Expr, Long> counters = new HashMap<>();
  private final BitSet visited = new BitSet();
  private final Map<Expr, Boolean> isInteger = new HashMap<>();
  private final Map<List<Statement>, Double> operations = new IdentityHashMap<>();
  private Map<Expr, Expr> usualTrips = Map.of();

  WorkSampler(ToLongFunction<Expr> entry) {
    this.entry = entry;
  }

  /** Adds the kernels of some trees that run so many times. */
  void sample(
      List<ScheduleTree> trees, double runs, Set<Expr> parallel, List<WorkProfile.Part> parts) {
    for (ScheduleTree tree : trees) {
      if (tree instanceof ScheduleTree.SequentialLoop sequential) {
        long trips = trips(sequential.loop());
        int samples = (int) Math.min(trips, SAMPLES);
        for (int i = 0; i < samples; i++) {
          visit(sequential.loop(), trips, i, samples);
          sample(sequential.body(), runs * trips / samples, parallel, parts);
        }
      } else if (tree instanceof ScheduleTree.ParallelNest nest) {
        usualTrips = nest.usualTrips();
        long trips = trips(nest.root());
        Set<Expr> spread = new HashSet<>(parallel);
        spread.add(nest.root().counter());
        for (Phase phase : trips > 0 ? nest.phases() : List.<Phase>of()) {
          Loop loop = nest.root().withBody(phase.body());
          double work = work(loop, Set.of());
          double points = Math.max(1, work / Math.max(1, work(loop, spread)));
          parts.add(new WorkProfile.Part(loop.counter(), runs, work, (double) trips, points));
        }
      }
    }
  }

  /** The work of a loop, in which those that are spread over threads count as one iteration. */
  double work(Loop loop, Set<Expr> spread) {
    long trips = trips(loop);
    int samples = (int) Math.min(trips, innerBoundsUse(loop) ? SAMPLES : 1);
    double sum = 0;
    for (int i = 0; i < samples; i++) {
      visit(loop, trips, i, samples);
      sum += operations.computeIfAbsent(loop.body(), body -> OperationCount.ofIteration(loop));
      for (Statement statement : loop.body()) {
        if (statement instanceof Loop inner && valueOr(inner.guard(), 1) != 0) {
          sum += work(inner, spread);
        }
      }
    }
    return samples == 0 ? 0 : sum / samples * (spread.contains(loop.counter()) ? 1 : trips);
  }

  @Override
  public long applyAsLong(Expr expr) {
    return expr.isKnownAtEntry() && !expr.isConstant()
        ? entry.applyAsLong(expr)
        : super.applyAsLong(expr);
  }

  @Override
  protected long input(Expr expr) {
    return Objects.requireNonNull(counters.get(expr));
  }

  private void visit(Loop loop, long trips, int sample, int samples) {
    counters.put(loop.counter(), trips * (2L * sample + 1) / (2L * samples));
    loop.counter().addVariablesTo(visited);
    clear();
  }

  private long trips(Loop loop) {
    Expr trips = usualTrips.getOrDefault(loop.counter(), loop.trips());
    return trips == null ? GUESSED_TRIPS : Math.max(0, valueOr(trips, GUESSED_TRIPS));
  }

  private long valueOr(Expr expr, long guess) {
    return expr.usesOnly(visited) && isInteger.computeIfAbsent(expr, WorkSampler::isInteger)
        ? applyAsLong(expr)
        : guess;
  }

  /** A binding must not come to depend on floating-point parts. */
  private static boolean isInteger(Expr expr) {
    return expr.isKnownAtEntry()
        || Statements.parts(List.of(expr)).stream().noneMatch(part -> part.kind().isFloating());
  }

  static boolean innerBoundsUse(Loop loop) {
    return Statements.all(loop.body(), Loop.class).stream()
        .anyMatch(
            inner ->
                inner.guard().uses(loop.counter())
                    || (inner.trips() != null && inner.count().uses(loop.counter())));
  }
}
