package dev.updraft.bind;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Makes the choices that depend on sizes but show in the code. */
final class VariantSelection {
  /** About as many threads as keep a large GPU busy. */
  private static final int BUSY_THREADS = 50_000;

  private static final int LARGEST_TILE = 64;
  private static final int LONG_LOOP = 256;

  private static final int SHORT_LOOP = 32;
  private static final double WORTH_ANOTHER_KERNEL = 1e9;

  private VariantSelection() {}

  static Variant of(
      Plan plan,
      AccessCollector collector,
      DependenceAnalysis dependences,
      Map<Memory, Section> sections) {
    Set<Memory> masked = new HashSet<>();
    sections.forEach(
        (memory, section) -> {
          if (section.isMasked() && memory.storage() == Memory.Storage.HOST) {
            masked.add(memory);
          }
        });
    int trips = collector.extents.getOrDefault(plan.root().counter(), 1);
    Set<Expr> spread = new HashSet<>();
    double mostPoints = 0;
    for (Phase phase : plan.phases()) {
      double points = trips;
      for (Expr axis : ParallelLoops.spread(plan, phase, collector, dependences)) {
        spread.add(axis);
        points *= collector.extents.getOrDefault(axis, 1);
        mostPoints = Math.max(mostPoints, points);
      }
    }
    int pointsPerThread = 1;
    while (pointsPerThread < LARGEST_TILE && mostPoints >= 4 * pointsPerThread * BUSY_THREADS) {
      pointsPerThread *= 4;
    }
    Set<Expr> longLoops = new HashSet<>();
    for (Statement statement : plan.root().body()) {
      if (statement instanceof Loop loop
          && !loop.carried().isEmpty()
          && trips <= 2 * BUSY_THREADS
          && collector.extents.getOrDefault(loop.counter(), 0) >= LONG_LOOP) {
        longLoops.add(loop.counter());
      }
    }
    return new Variant(
        collector.unproved,
        collector.possible,
        spread,
        masked,
        collector.mayNotEnd,
        pointsPerThread,
        longLoops,
        shortLoops(plan, collector, spread),
        collector.affineOrigins());
  }

  private static Map<Expr, Integer> shortLoops(
      Plan plan, AccessCollector collector, Set<Expr> spread) {
    Map<Expr, Integer> trips = new HashMap<>();
    for (Loop loop : Statements.all(plan.root().body(), Loop.class)) {
      Integer extent = collector.extents.get(loop.counter());
      if (collector.work >= WORTH_ANOTHER_KERNEL
          && extent != null
          && extent <= SHORT_LOOP
          && loop.count().isKnownAtEntry()
          && !spread.contains(loop.counter())) {
        trips.put(loop.counter(), extent);
      }
    }
    return trips;
  }
}
