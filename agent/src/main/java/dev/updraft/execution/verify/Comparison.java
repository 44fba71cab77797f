package dev.updraft.execution.verify;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.scope.Scope;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/** The results of an offloaded run, which wait for those of the original loop. */
public final class Comparison {
  private final Residency residency;
  private final List<ArrayUse> uses;
  private final ArrayCopies result;
  private final LoopOutcome ending;
  private final Tolerance tolerance;
  private final ObjDoubleConsumer<Optional<String>> verdict;
  private @Nullable ArrayCopies reordered;

  Comparison(
      Residency residency,
      List<ArrayUse> uses,
      ArrayCopies result,
      LoopOutcome ending,
      Tolerance tolerance,
      ObjDoubleConsumer<Optional<String>> verdict) {
    this.residency = residency;
    this.uses = uses;
    this.result = result;
    this.ending = ending;
    this.tolerance = tolerance;
    this.verdict = verdict;
  }

  /**
   * Tests a promise of independence, before the original loop runs.
   *
   * @param run runs the iterations out of order on copies, and says whether it could
   */
  public void alsoInOtherOrder(BiPredicate<Scope, List<ArrayUse>> run) {
    ArrayCopies copies = new ArrayCopies(uses, null);
    reordered = run.test(residency.noRegion(), copies.uses()) ? copies : null;
  }

  /** The original loop has ended. */
  public void finish(LoopOutcome original) {
    verdict.accept(
        Optional.ofNullable(reordered)
            .flatMap(copies -> copies.differenceFrom(uses, tolerance))
            .map(
                difference -> difference.describe() + " out of order, so independent does not hold")
            .or(() -> result.differenceFrom(uses, tolerance).map(Difference::describe))
            .or(() -> original.differenceOf(ending, tolerance)),
        tolerance == Tolerance.NONE
            ? 0
            : Math.max(result.errorAgainst(uses), original.errorOf(ending)));
  }
}
