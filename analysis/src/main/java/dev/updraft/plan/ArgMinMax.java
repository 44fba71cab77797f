package dev.updraft.plan;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Carries the element beside its index, so that
 *
 * <pre>{@code
 * for (int i = 1; i < n; i++) if (a[i] > a[best]) best = i;
 * }</pre>
 *
 * is a reduction like any other.
 */
public final class ArgMinMax {
  private ArgMinMax() {}

  public static Nest carry(Nest nest) {
    Nest result = nest;
    Set<Memory> written = Statements.written(nest.root().body());
    for (int i = 0; i < nest.root().carried().size(); i++) {
      for (Statement statement : result.root().body()) {
        Loop.Carried index = result.root().carried().get(i);
        if (statement instanceof Access load
            && load.guard().isTrue()
            && load.memory().storage() == Memory.Storage.HOST
            && !written.contains(load.memory())
            && load.subscripts().stream().anyMatch(index.current()::uses)
            && index.next().isChoice()) {
          result = carry(result, index, load).orElse(result);
          break;
        }
      }
    }
    return result;
  }

  private static Optional<Nest> carry(Nest nest, Loop.Carried index, Access best) {
    Expr current = index.current();
    int side = index.next().operand(1).equals(current) ? 2 : 1;
    Expr candidate = index.next().operand(side);
    Access initial = best.map(part -> part.replace(current, index.first()));
    Access wanted = best.map(part -> part.replace(current, candidate));
    Loop root = nest.root();
    Optional<Expr> challenger =
        root.body().stream()
            .filter(
                step ->
                    step instanceof Access load
                        && load.sameElement(wanted)
                        && load.guard().isTrue())
            .map(step -> step.results().get(0))
            .findFirst();
    if (challenger.isEmpty()
        || !index.next().operand(3 - side).equals(current)
        || candidate.uses(current)
        || initial.memory().layout() instanceof Layout.NativeSegment
        || !initial.subscripts().stream().allMatch(Expr::isKnownAtEntry)) {
      return Optional.empty();
    }
    Expr test = index.next().operand(0);
    Expr value = best.value();
    Expr next = (side == 1 ? test : test.not()).choose(challenger.get(), value);
    List<Loop.Carried> carried = new ArrayList<>(root.carried());
    carried.add(
        new Loop.Carried(value, initial.atEntry(), next, value.pool().variable(value.kind())));
    List<Statement> body = new ArrayList<>(root.body());
    body.remove(best);
    Fault check = initial.guardedBy(root.entered()).check();
    return Optional.of(nest.withRoot(root.with(carried, body), List.of(check)));
  }
}
