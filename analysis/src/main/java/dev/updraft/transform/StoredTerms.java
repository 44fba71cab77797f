package dev.updraft.transform;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * Distributes a loop that stores each term of a recurrence, as a softmax does:
 *
 * <pre>{@code
 * for (int i = 0; i < n; i++) sum += x[i] = (float) Math.exp(x[i] - max);
 * }</pre>
 *
 * The first loop computes and stores the terms, and may be parallel. The second loads them again.
 * Each iteration stores to the next element, so the second loop finds every term as it was stored.
 */
final class StoredTerms {
  private StoredTerms() {}

  /** The two loops, or else the statement as it is. */
  static List<Statement> distribute(Statement statement) {
    if (!(statement instanceof Loop loop)
        || !loop.isCounted()
        || loop.carried().isEmpty()
        || loop.body().stream().anyMatch(one -> one instanceof Loop || one instanceof Clear)
        || loop.carriedVariables().intersects(Statements.used(loop.body()))) {
      return List.of(statement);
    }
    List<Access> stores =
        Statements.all(loop.body(), Access.class).stream().filter(one -> !one.isLoad()).toList();
    if (stores.size() != 1 || !keepsEachTerm(loop, stores.get(0))) {
      return List.of(statement);
    }
    Access store = stores.get(0);
    Expr term = loop.counter().pool().variableLike(store.value());
    Access load =
        new Access(
            Access.Mode.LOAD,
            store.guard(),
            store.memory(),
            store.subscripts(),
            term,
            store.origin());
    Substitution loaded = new Substitution().put(store.value(), term);
    Loop recurrence =
        loop.with(
            loop.carried().stream()
                .map(
                    value ->
                        new Loop.Carried(
                            value.current(),
                            value.first(),
                            loaded.apply(value.next()),
                            value.result()))
                .toList(),
            List.of(load));
    return List.of(LoopCode.copy(loop.with(List.of(), loop.body())), recurrence);
  }

  private static boolean keepsEachTerm(Loop loop, Access store) {
    Expr index = store.memory().flatten(store.subscripts());
    BitSet others = loop.varying();
    others.andNot(LoopCode.variables(List.of(loop.counter())));
    return store.mode() == Access.Mode.STORE
        && store.guard().isTrue()
        && store.memory().element() == Element.holding(store.value().kind())
        && loop.recurrenceTerms().equals(Set.of(store.value()))
        && store.subscripts().size() == 1
        && !index.usesAny(others)
        && Polynomial.stride(index, loop.counter()).is(1);
  }
}
