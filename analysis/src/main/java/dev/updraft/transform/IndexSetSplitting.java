package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import dev.updraft.plan.Restructuring;
import java.util.List;
import java.util.Optional;

/**
 * Cuts a loop at the one iteration that its dependences lead to or from. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) x[i] -= x[k];
 * }</pre>
 *
 * the iterations before {@code k} are independent, and so are those after it. Peeling is the case
 * in which that iteration is the first or the last. Nothing changes its order, so this is always
 * legal.
 */
final class IndexSetSplitting {
  private IndexSetSplitting() {}

  static Optional<Rewrite> of(DependentLoop whole) {
    return pieces(whole)
        .map(
            code ->
                Rewrite.into(Restructuring.Transformation.INDEX_SET_SPLITTING, code, List.of()));
  }

  /** The loop before the iteration, that iteration, and the loop after it. */
  static Optional<List<Statement>> pieces(DependentLoop whole) {
    if (!whole.loop().carried().isEmpty()) {
      return Optional.empty();
    }
    for (LoopDependences.Conflict pair : whole.dependences().conflicts()) {
      Optional<Expr> meeting = meeting(whole, pair.source(), pair.sink());
      if (meeting.isPresent() && whole.dependences().isCarried(pair)) {
        return Optional.of(splitAt(whole.loop(), meeting.get()));
      }
    }
    return Optional.empty();
  }

  /** The iteration in which a subscript of one access passes that of another. */
  private static Optional<Expr> meeting(DependentLoop whole, Access first, Access second) {
    Expr counter = whole.loop().counter();
    for (int i = 0; i < first.subscripts().size(); i++) {
      Expr gap = Polynomial.difference(first.subscripts().get(i), second.subscripts().get(i));
      Expr stride = Polynomial.stride(gap, counter);
      Expr start = gap.replace(counter, counter.like(0));
      if (!stride.is(0) && whole.isKnown(stride) && whole.isKnown(start)) {
        Expr distance = Polynomial.difference(start.like(0), start);
        return Optional.of(stride.is(-1) ? start : counter.pool().apply(Op.DIV, distance, stride));
      }
    }
    return Optional.empty();
  }

  private static List<Statement> splitAt(Loop loop, Expr meeting) {
    Expr at = LoopCode.min(LoopCode.atLeastZero(meeting), loop.count());
    Substitution peeled = new Substitution().rename(loop.body()).put(loop.counter(), at);
    Expr rest = LoopCode.atLeastZero(loop.count().minus(at).plus(-1));
    return LoopCode.concat(
        List.of(LoopCode.copy(loop.withTrips(at))),
        LoopCode.guarded(Statements.map(loop.body(), peeled), at.below(loop.count())),
        List.of(LoopCode.copy(LoopCode.part(loop, at.plus(1), rest))));
  }
}
