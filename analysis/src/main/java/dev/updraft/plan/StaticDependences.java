package dev.updraft.plan;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds the dependences that no values at entry remove, such as {@code a[i] = a[i - 1] + 1}. */
public final class StaticDependences {
  private static final int FARTHEST = 2;

  /** Pairs of accesses are compared, so larger bodies are left to the test at entry. */
  private static final int MOST_ACCESSES = 64;

  /** So are subscripts with more choices, such as those from a table, which are slow to compare. */
  private static final int MOST_CHOICES = 8;

  private final Predicate<Access> isInvariant;
  private final Expr counter;

  /** The variables that hold loaded or carried values. */
  private final BitSet data = new BitSet();

  private final Function<Expr, Polynomial.Split> splitter = Polynomial.splitter();

  /** For each distance, what leads from an iteration to the one so much later. */
  private final Map<Integer, Substitution> shifts = new HashMap<>();

  private final Map<Expr, Polynomial.Split> splits = new HashMap<>();

  private StaticDependences(Loop root) {
    isInvariant = invariantIn(root);
    counter = root.counter();
    for (Statement statement : Statements.all(root.body())) {
      statement.results().forEach(result -> result.addVariablesTo(data));
      if (statement instanceof Loop inner) {
        inner.carried().forEach(value -> value.current().addVariablesTo(data));
      }
    }
  }

  /** Throws {@link Refused} for such a dependence, unless the user promises that there is none. */
  public static void requireNone(Loop root, Set<Memory> scratch, Promises promises) {
    if (promises.independent()) {
      return;
    }
    List<Access> certain = new ArrayList<>();
    collect(root.body(), certain);
    certain.removeIf(access -> scratch.contains(access.memory()) || hasManyCases(access));
    if (certain.size() > MOST_ACCESSES || root.count().is(1)) {
      return;
    }
    StaticDependences dependences = new StaticDependences(root);
    for (Access store : certain) {
      if (store.mode() == Access.Mode.STORE) {
        for (Access other : certain) {
          if (other.memory().equals(store.memory())) {
            dependences.compare(store, other);
          }
        }
      }
    }
  }

  /** Tells whether the subscripts of an access are the same in every iteration of the root. */
  static Predicate<Access> invariantIn(Loop root) {
    BitSet moving = root.varying();
    for (Loop inner : Statements.all(root.body(), Loop.class)) {
      BitSet counter = new BitSet();
      inner.counter().addVariablesTo(counter);
      moving.andNot(counter);
    }
    return access -> access.subscripts().stream().noneMatch(subscript -> subscript.usesAny(moving));
  }

  private static boolean hasManyCases(Access access) {
    return Statements.parts(access.subscripts()).stream().filter(Expr::isChoice).count()
        > MOST_CHOICES;
  }

  private static void collect(List<Statement> body, List<Access> certain) {
    for (Statement statement : body) {
      if (statement.guard().isTrue()) {
        if (statement instanceof Loop loop && loop.isCounted()) {
          collect(loop.body(), certain);
        } else if (statement instanceof Access access
            && access.memory().storage() == Memory.Storage.HOST) {
          certain.add(access);
        }
      }
    }
  }

  private void compare(Access store, Access other) {
    boolean invariant = isInvariant.test(store);
    if (store.equals(other) && invariant) {
      throw new Refused(Refusal.DEPENDENCE, store.origin() + " is stored by every iteration");
    }
    for (int distance = -FARTHEST; distance <= FARTHEST; distance++) {
      if (distance != 0 && !invariant && meets(store, other, distance)) {
        throw new Refused(Refusal.DEPENDENCE, DependenceText.describe(store, other, distance));
      }
    }
  }

  private boolean meets(Access store, Access other, int distance) {
    Substitution shift =
        shifts.computeIfAbsent(distance, key -> new Substitution().put(counter, counter.plus(key)));
    for (int i = 0; i < store.subscripts().size(); i++) {
      Expr own = store.subscripts().get(i);
      Expr later = shift.apply(other.subscripts().get(i));
      if (own.usesAny(data)
          || !splits
              .computeIfAbsent(later, splitter)
              .equals(splits.computeIfAbsent(own, splitter))) {
        return false;
      }
    }
    return true;
  }
}
