package dev.updraft.plan;

import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Splits the root's body so that each inner loop that stores can get a thread per iteration. In
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) {
 *   double factor = m[i][0] /= pivot;
 *   for (int j = 1; j < n; j++) m[i][j] -= factor * top[j];
 * }
 * }</pre>
 *
 * one phase computes every factor, and the next has a thread for each {@code i} and {@code j}.
 */
public final class Fission {
  /** Shorter loops, such as one over the channels of a pixel, are better unrolled. */
  private static final int SHORTEST = 5;

  private final Loop root;
  private final ReductionLoop reductions;
  private final Promises promises;

  private final List<List<Statement>> parts = new ArrayList<>();

  private Fission(Loop root, ReductionLoop reductions, Promises promises) {
    this.root = root;
    this.reductions = reductions;
    this.promises = promises;
  }

  public static List<Phase> of(Loop root, ReductionLoop reductions, Promises promises) {
    Fission fission = new Fission(root, reductions, promises);
    fission.cut();
    new Spills(List.of(root)).supply(fission.parts);
    List<Phase> phases = new ArrayList<>();
    for (List<Statement> part : fission.parts) {
      List<Loop.Carried> sums =
          phases.size() == fission.parts.size() - 1 ? root.carried() : List.of();
      phases.add(new Phase(root, List.copyOf(part), fission.candidates(part, sums)));
    }
    return List.copyOf(phases);
  }

  private void cut() {
    boolean whole =
        !sumsNeedOnlyLastLoads() || root.body().stream().anyMatch(Clear.class::isInstance);
    List<Statement> part = new ArrayList<>();
    for (Statement statement : root.body()) {
      boolean spreads =
          !whole
              && !Statements.written(List.of(statement)).isEmpty()
              && !candidates(List.of(statement), List.of()).isEmpty();
      if (spreads && !isLight(part)) {
        parts.add(part);
        part = new ArrayList<>();
      }
      part.add(statement);
      if (spreads) {
        parts.add(part);
        part = new ArrayList<>();
      }
    }
    if (!parts.isEmpty() && part.stream().allMatch(Fault.class::isInstance)) {
      // Checks alone are not worth a kernel.
      parts.get(parts.size() - 1).addAll(part);
    } else {
      parts.add(part);
    }
  }

  /** Whether every thread of an inner loop can afford to repeat these statements. */
  static boolean isLight(List<Statement> statements) {
    return Statements.written(statements).isEmpty()
        && statements.stream().noneMatch(Loop.class::isInstance);
  }

  /** Whether the reductions can be left to the last phase, which is the only one that has any. */
  private boolean sumsNeedOnlyLastLoads() {
    List<Statement> body = root.body();
    int end = body.size();
    while (end > 0 && body.get(end - 1) instanceof Access load && load.isLoad()) {
      end--;
    }
    List<Expr> earlier =
        body.subList(0, end).stream().flatMap(statement -> statement.results().stream()).toList();
    return root.carried().isEmpty()
        || (end < body.size()
            && root.carried().stream()
                .noneMatch(sum -> earlier.stream().anyMatch(sum.next()::uses)));
  }

  /** Whether the form of a loop and the config allow a thread for each of its iterations. */
  static boolean maySpread(Loop loop, Promises promises) {
    return loop.isCounted() && !promises.inOrder().contains(loop.origin().text()) && !isShort(loop);
  }

  static boolean isShort(Loop loop) {
    return loop.trips() != null && loop.count().isConstant() && loop.count().bits() < SHORTEST;
  }

  /** {@code sums} are the reductions that the body feeds. */
  private List<Loop> candidates(List<Statement> body, List<Loop.Carried> sums) {
    List<Statement> rest = new ArrayList<>(body);
    Optional<Loop> only =
        body.stream().filter(Loop.class::isInstance).map(Loop.class::cast).findFirst();
    only.ifPresent(rest::remove);
    if (only.isEmpty() || !isLight(rest)) {
      return List.of();
    }
    Loop loop = only.get();
    boolean spreads = maySpread(loop, promises) && onlyFeeds(loop, rest, sums);
    List<Loop> chain = new ArrayList<>();
    if (spreads) {
      chain.add(loop);
    }
    if (sums.isEmpty() || spreads) {
      chain.addAll(candidates(loop.body(), sums.isEmpty() ? sums : loop.carried()));
    }
    return promises.collapse() == 1 ? List.of() : chain;
  }

  /** Whether the loop carries just these reductions, and nothing else is added to them. */
  private boolean onlyFeeds(Loop loop, List<Statement> rest, List<Loop.Carried> sums) {
    if (loop.carried().size() != sums.size() || (!sums.isEmpty() && !loop.guard().isTrue())) {
      return false;
    }
    BitSet used = Statements.used(rest);
    for (Loop.Carried sum : sums) {
      Op op = sum.next().op();
      boolean fed =
          loop.carried().stream()
              .anyMatch(
                  part ->
                      op != null
                          && sum.next().operands().equals(List.of(sum.current(), part.result()))
                          && reductions.isPartial(part.result(), op)
                          && !part.result().usesAny(used));
      if (!fed) {
        return false;
      }
    }
    return true;
  }
}
