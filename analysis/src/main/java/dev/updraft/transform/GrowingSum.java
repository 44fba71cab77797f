package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * A sum whose length grows with a loop around it, and the code before and after it:
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) {
 *   double rest = b[i];
 *   for (int k = 0; k < i; k++) rest -= a[i][k] * x[k];
 *   x[i] = rest / a[i][i];
 * }
 * }</pre>
 *
 * Any recurrence that stores nothing counts as a sum.
 *
 * @param loops the one or two loops whose iterations are its points, without their bodies
 * @param pivot the innermost of those on which the number of terms depends
 * @param repeated loads and checks that no store affects, which each piece of the code repeats
 * @param start the rest of the code before the terms. Later code needs only the sum's first value
 *     from it
 * @param end the code after the terms
 * @param partial for each value that the terms carry, an array with an element for each point
 */
record GrowingSum(
    List<Loop> loops,
    Loop pivot,
    List<Statement> repeated,
    List<Statement> start,
    Loop terms,
    List<Statement> end,
    List<Memory> partial) {

  /**
   * Empty unless the code of a point has this form.
   *
   * @param shared what the point repeats of the code around it
   */
  static Optional<GrowingSum> of(
      DependentLoop whole, List<Loop> loops, List<Statement> shared, List<Statement> code) {
    Loop terms = (Loop) code.stream().filter(Loop.class::isInstance).findFirst().orElse(null);
    List<Loop> all = LoopCode.concat(whole.around(), loops);
    if (terms == null || !isSum(terms) || !LoopCode.isKnown(terms.count(), all)) {
      return Optional.empty();
    }
    Loop last = loops.get(loops.size() - 1);
    Loop pivot = terms.count().uses(last.counter()) ? last : loops.get(0);
    List<Statement> repeated = new ArrayList<>(shared);
    List<Statement> start = new ArrayList<>();
    BitSet late = new BitSet();
    for (Statement statement : code.subList(0, code.indexOf(terms))) {
      if (whole.isRepeatable(statement) && !Statements.used(List.of(statement)).intersects(late)) {
        repeated.add(statement);
      } else {
        start.add(statement);
        late.or(LoopCode.variables(statement.results()));
      }
    }
    Expr[] extents =
        loops.stream().map(loop -> greatestTrips(whole, loops, loop)).toArray(Expr[]::new);
    GrowingSum sum =
        new GrowingSum(
            loops,
            pivot,
            repeated,
            start,
            terms,
            code.subList(code.indexOf(terms) + 1, code.size()),
            terms.carried().stream()
                .map(value -> LoopCode.temporary(value.current().kind(), extents))
                .toList());
    return terms.count().uses(pivot.counter())
            && whole.isKnown(sum.firstStep())
            && !Statements.used(sum.finish(terms.count().like(0))).intersects(late)
        ? Optional.of(sum)
        : Optional.empty();
  }

  static boolean isSum(Loop loop) {
    return loop.isCounted()
        && !loop.carried().isEmpty()
        && Statements.written(loop.body()).isEmpty()
        && Statements.all(loop.body(), Loop.class).isEmpty();
  }

  private static Expr greatestTrips(DependentLoop whole, List<Loop> loops, Loop loop) {
    Expr trips = LoopCode.greatestAtEnds(loop.count(), LoopCode.concat(whole.around(), loops));
    return LoopCode.max(trips, trips.like(1));
  }

  /** The step in which the points of the pivot's first iteration are finished. */
  Expr firstStep() {
    return terms.count().replace(pivot.counter(), pivot.counter().like(0));
  }

  /** The step in which a point is finished. It must have no more terms than that. */
  Expr step() {
    return firstStep().plus(pivot.counter());
  }

  /** Whether a point lies outside the arrays of partial sums. */
  Expr exceedsArrays() {
    Expr exceeds = pivot.counter().pool().truth(false);
    for (int i = 0; i < loops.size(); i++) {
      exceeds = exceeds.or(loops.get(i).counter().below(partial.get(0).extents().get(i)).not());
    }
    return exceeds;
  }

  /** The code that gives a point its first partial sum. */
  List<Statement> begin() {
    return LoopCode.concat(
        repeated, start, stores(terms.carried().stream().map(Loop.Carried::first).toList()));
  }

  /** The code that adds a point's terms in a range to its partial sum. */
  List<Statement> advance(Expr from, Expr to) {
    return LoopCode.concat(resume(from, to), stores(terms.results()));
  }

  /** The code that adds a point's terms from one on, and uses the sum. */
  List<Statement> finish(Expr from) {
    return LoopCode.concat(resume(from, terms.count()), end);
  }

  private List<Statement> resume(Expr from, Expr to) {
    List<Statement> code = new ArrayList<>(repeated);
    List<Loop.Carried> carried = new ArrayList<>();
    for (Loop.Carried value : terms.carried()) {
      Access load = LoopCode.load(partial.get(carried.size()), point());
      code.add(load);
      carried.add(new Loop.Carried(value.current(), load.value(), value.next(), value.result()));
    }
    Loop rest = terms.with(carried, terms.body());
    code.add(LoopCode.part(rest, from, LoopCode.atLeastZero(to.minus(from))));
    return code;
  }

  private List<Statement> stores(List<Expr> values) {
    List<Statement> stores = new ArrayList<>();
    for (Expr value : values) {
      stores.add(LoopCode.store(value, partial.get(stores.size()), point()));
    }
    return stores;
  }

  private Expr[] point() {
    return loops.stream().map(Loop::counter).toArray(Expr[]::new);
  }
}
