package dev.updraft.schedule;

import dev.updraft.bind.Variant;
import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.optimise.Hoisting;
import dev.updraft.plan.Phase;
import dev.updraft.plan.Plan;
import dev.updraft.plan.Promises;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Turns inner loops into axes of threads, which collapses and interchanges them in one step. */
public final class Scheduler {
  private static final List<Tile> TILES =
      List.of(new Tile(8, 8), new Tile(4, 8), new Tile(4, 4), new Tile(2, 2));

  private final Variant variant;
  private final List<Loop> axes = new ArrayList<>();
  private final Substitution sums = new Substitution();

  private Scheduler(Variant variant) {
    this.variant = variant;
  }

  /** One kernel with the source's order within each iteration of the root, for a few cores. */
  public static Kernel whole(Plan plan, Variant variant) {
    Loop root = plan.root();
    return new Kernel(
        List.of(root), withoutProved(root.body(), variant), root.carried(), Tile.POINT, null);
  }

  /**
   * Kernels with as many threads as are proved independent, to be run one after the other.
   *
   * @param fastLocal the device's local memory is much faster than the rest, as on a GPU
   */
  public static List<Kernel> wide(Plan plan, Variant variant, MathMode math, boolean fastLocal) {
    return plan.phases().stream()
        .map(phase -> new Scheduler(variant).kernel(plan, phase, math, fastLocal))
        .toList();
  }

  /** How launches of those kernels can be fused, if they are one stencil. */
  public static Optional<TemporalBlocking> fusion(Plan plan, Variant variant, List<Kernel> wide) {
    boolean plain = plan.copies().isEmpty() && variant.masked().isEmpty() && isFree(plan, variant);
    return plain && wide.size() == 1
        ? Stencil.of(wide.get(0)).flatMap(TemporalBlocking::of)
        : Optional.empty();
  }

  /** Whether threads can be arranged at will: none ends early, and the user has not chosen. */
  private static boolean isFree(Plan plan, Variant variant) {
    return !variant.mayFault() && plan.promises().group().equals(Promises.Group.ANY);
  }

  private static List<Statement> withoutProved(List<Statement> body, Variant variant) {
    return Statements.rewrite(
        body,
        statement ->
            statement instanceof Fault && !variant.possible().contains(statement)
                ? List.of()
                : List.of(statement));
  }

  private Kernel kernel(Plan plan, Phase phase, MathMode math, boolean fastLocal) {
    Loop root = plan.root();
    axes.add(root);
    List<Statement> body = spread(withoutProved(phase.body(), variant));
    List<Loop.Carried> carried =
        root.carried().stream()
            .map(sum -> new Loop.Carried(sum.current(), sum.first(), fed(sum), sum.result()))
            .toList();
    List<Loop> sorted = new ArrayList<>(axes);
    Collections.reverse(sorted);
    sorted.sort(Comparator.comparingDouble(axis -> -contiguity(phase.body(), axis.counter())));
    Kernel kernel = new Kernel(sorted, Hoisting.everywhere(body), carried, Tile.POINT, null);
    if (!isFree(plan, variant)) {
      return kernel;
    }
    Kernel jammed = UnrollAndJam.of(kernel, tiles());
    if (jammed.tile().equals(Tile.POINT)) {
      // Only math: fast lets a result depend on whether a device or the host computed it.
      boolean anyOrder = plan.promises().reassociate() && math == MathMode.FAST;
      return CooperativeReduction.of(kernel, variant.longLoops(), anyOrder);
    }
    return fastLocal ? LocalMemoryTiling.of(kernel, jammed.tile()).orElse(jammed) : jammed;
  }

  /** Larger tiles leave fewer threads, of which a GPU needs tens of thousands. */
  private List<Tile> tiles() {
    return TILES.stream().filter(tile -> tile.size() <= variant.pointsPerThread()).toList();
  }

  private Expr fed(Loop.Carried sum) {
    Expr next = sum.next();
    for (int i = 1; i < axes.size(); i++) {
      next = sums.apply(next);
    }
    return next;
  }

  private List<Statement> spread(List<Statement> body) {
    List<Statement> result = new ArrayList<>();
    for (Statement statement : body) {
      if (!(statement instanceof Loop loop)) {
        result.add(statement);
      } else if (variant.spread().contains(loop.counter())) {
        axes.add(loop);
        // The axis is as long as the loop's longest run.
        Expr mine =
            loop.count().isKnownAtEntry()
                ? loop.guard()
                : loop.guard().and(loop.counter().below(loop.count()));
        for (Loop.Carried sum : loop.carried()) {
          Expr own = sum.next().replace(sum.current(), sum.first());
          sums.put(sum.result(), mine.choose(own, sum.first()));
        }
        spread(loop.body()).forEach(inner -> result.add(inner.guardedBy(mine.and(inner.guard()))));
      } else {
        Integer fixed = variant.shortLoops().get(loop.counter());
        Loop whole = fixed == null ? loop : loop.withTrips(loop.counter().like(fixed));
        result.add(whole.withBody(spread(loop.body())));
      }
    }
    return result;
  }

  /** How well neighbouring values of a counter fall on neighbouring elements. */
  private static double contiguity(List<Statement> body, Expr counter) {
    double score = 0;
    for (Statement statement : body) {
      if (statement instanceof Loop loop) {
        score += 4 * contiguity(loop.body(), counter);
      } else if (statement instanceof Access access) {
        Expr stride = Polynomial.stride(access.memory().flatten(access.subscripts()), counter);
        double weight = access.isLoad() ? 1 : 1.5;
        score += stride.is(0) ? 0 : stride.is(1) || stride.is(-1) ? weight : -weight;
      }
    }
    return score;
  }
}
