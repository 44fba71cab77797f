package dev.updraft.plan;

import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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
  private final Set<Memory> written;
  private final List<List<Statement>> parts = new ArrayList<>();
  private final Map<Expr, Memory> spills = new HashMap<>();

  private Fission(Loop root, ReductionLoop reductions, Promises promises) {
    this.root = root;
    this.reductions = reductions;
    this.promises = promises;
    this.written = Statements.written(root.body());
  }

  public static List<Phase> of(Loop root, ReductionLoop reductions, Promises promises) {
    Fission fission = new Fission(root, reductions, promises);
    fission.cut();
    for (int i = fission.parts.size() - 1; i > 0; i--) {
      fission.supply(i);
    }
    return fission.parts.stream()
        .map(part -> new Phase(List.copyOf(part), fission.candidates(part, root.carried())))
        .toList();
  }

  private void cut() {
    boolean whole =
        !root.carried().isEmpty() || root.body().stream().anyMatch(Clear.class::isInstance);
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
    if (!part.isEmpty() || parts.isEmpty()) {
      parts.add(part);
    }
  }

  /** Whether every thread of an inner loop can afford to repeat these statements. */
  private static boolean isLight(List<Statement> statements) {
    return Statements.written(statements).isEmpty()
        && statements.stream().noneMatch(Loop.class::isInstance);
  }

  /**
   * Gives a part the variables of earlier ones: it loads them again if that is safe, and else they
   * are spilled to scratch memory.
   */
  private void supply(int index) {
    List<Statement> part = parts.get(index);
    for (int earlier = index - 1; earlier >= 0; earlier--) {
      List<Statement> source = parts.get(earlier);
      for (int at = source.size() - 1; at >= 0; at--) {
        Statement statement = source.get(at);
        for (Expr result : statement.results()) {
          if (result.usesAny(Statements.used(part))) {
            boolean again = statement instanceof Access load && !written.contains(load.memory());
            part.add(0, again ? statement : spill(result, source));
          }
        }
      }
    }
  }

  private Access spill(Expr variable, List<Statement> source) {
    Memory memory = spills.get(variable);
    Exprs pool = variable.pool();
    List<Expr> subscripts = List.of(root.counter());
    Origin origin = new Origin(variable.toString(), "");
    if (memory == null) {
      Element element = Element.holding(variable.kind());
      memory =
          Memory.temporary(
              "kept",
              Memory.Storage.SCRATCH,
              pool.variable(Kind.REF),
              element,
              List.of(root.count()));
      spills.put(variable, memory);
      source.add(
          new Access(Access.Mode.STORE, pool.truth(true), memory, subscripts, variable, origin));
    }
    return new Access(Access.Mode.LOAD, pool.truth(true), memory, subscripts, variable, origin);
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
    boolean spreads =
        loop.isCounted()
            && !promises.inOrder().contains(loop.origin().text())
            && !(loop.count().isConstant() && loop.count().bits() < SHORTEST)
            && onlyFeeds(loop, rest, sums);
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
