package dev.updraft.schedule;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Turns parallel inner loops into axes of threads, which collapses and interchanges them in one
 * step. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++)
 *   for (int k = 0; k < n; k++)
 *     for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
 * }</pre>
 *
 * the axes {@code j} and {@code i} leave each thread with the loop over {@code k}.
 */
final class Collapse {
  private final List<Expr> counters;
  private final List<Loop> axes;

  /** For the result of each reduction in a collapsed loop, what one iteration contributes to it. */
  private final Substitution contributions = new Substitution();

  private Collapse(List<Loop> outer, List<Expr> counters) {
    this.axes = new ArrayList<>(outer);
    this.counters = counters;
  }

  /**
   * {@code counters} name all axes of the result in their order, with those that the kernel has.
   */
  static Kernel apply(Kernel kernel, List<Expr> counters) {
    Collapse collapse = new Collapse(kernel.axes(), counters);
    List<Statement> body = collapse.block(kernel.body());
    List<Loop.Carried> sums = kernel.sums().stream().map(collapse::perPoint).toList();
    collapse.axes.sort(Comparator.comparingInt(axis -> counters.indexOf(axis.counter())));
    return new Kernel(List.copyOf(collapse.axes), body, sums, Tile.POINT, null);
  }

  /** A contribution may use the result of a deeper loop, so each level needs one substitution. */
  private Loop.Carried perPoint(Loop.Carried sum) {
    Expr next = sum.next();
    for (int i = 1; i < axes.size(); i++) {
      next = contributions.apply(next);
    }
    return new Loop.Carried(sum.current(), sum.first(), next, sum.result());
  }

  private List<Statement> block(List<Statement> body) {
    List<Statement> result = new ArrayList<>();
    for (Statement statement : body) {
      if (!(statement instanceof Loop loop)) {
        result.add(statement);
      } else if (counters.contains(loop.counter())) {
        axes.add(loop);
        // The axis has the loop's largest trip count, so a bound that varies becomes a guard.
        Expr runs =
            loop.count().isKnownAtEntry()
                ? loop.guard()
                : loop.guard().and(loop.counter().below(loop.count()));
        for (Loop.Carried sum : loop.carried()) {
          Expr own = sum.next().replace(sum.current(), sum.first());
          contributions.put(sum.result(), runs.choose(own, sum.first()));
        }
        block(loop.body()).forEach(inner -> result.add(inner.guardedBy(runs.and(inner.guard()))));
      } else {
        result.add(loop.withBody(block(loop.body())));
      }
    }
    return result;
  }
}
