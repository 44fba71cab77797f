package dev.updraft.plan;

import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Recomputes a value that an iteration passes to the next, if that needs only arrays that the loop
 * does not write. In
 *
 * <pre>{@code
 * for (int i = 1; i < n; i++) { left = middle; middle = right; right = in[i + 1]; ... }
 * }</pre>
 *
 * each iteration then loads its own three elements.
 */
public final class SlidingWindows {
  private static final int MOST_LOADS = 64;

  private SlidingWindows() {}

  public static Nest reload(Nest nest) {
    return nest.withRoot(reloadAll(nest.root()));
  }

  private static Loop reloadAll(Loop original) {
    Loop root = original;
    int most = original.body().size() + MOST_LOADS;
    boolean changed = true;
    while (changed && root.body().size() < most) {
      changed = false;
      for (int i = 0; i < root.carried().size(); i++) {
        Optional<Loop> simpler = reload(root, i);
        changed |= simpler.isPresent();
        root = simpler.orElse(root);
      }
    }
    return root;
  }

  private static Optional<Loop> reload(Loop root, int index) {
    Loop.Carried value = root.carried().get(index);
    if (!value.current().usesAny(Statements.used(List.of(root)))) {
      return Optional.empty();
    }
    Expr counter = root.counter();
    Expr later = counter.like(0).below(counter);
    Substitution before = new Substitution().put(counter, counter.plus(-1));
    List<Statement> body = new ArrayList<>();
    Optional<List<Access>> loads = loadsFor(value.next(), root);
    if (loads.isEmpty()) {
      return Optional.empty();
    }
    for (Access load : loads.get()) {
      before.put(load.value(), counter.pool().variable(load.value().kind()));
      Access again = load.map(before);
      body.add(again.guardedBy(later.and(again.guard())));
    }
    Expr current = later.choose(before.apply(value.next()), value.first());
    Loop rest = root.map(new Substitution().put(value.current(), current));
    body.addAll(rest.body());
    List<Loop.Carried> carried = new ArrayList<>(rest.carried());
    carried.set(index, value);
    return Optional.of(rest.with(carried, body));
  }

  /**
   * The loads that a value needs, in their order; empty if the value needs more than the counter
   * and such loads.
   */
  private static Optional<List<Access>> loadsFor(Expr value, Loop root) {
    Set<Memory> written = Statements.written(root.body());
    BitSet needed = new BitSet();
    BitSet supplied = new BitSet();
    value.addVariablesTo(needed);
    root.counter().addVariablesTo(supplied);
    List<Access> loads = new ArrayList<>();
    for (int i = root.body().size() - 1; i >= 0; i--) {
      if (root.body().get(i) instanceof Access load
          && !written.contains(load.memory())
          && load.value().usesAny(needed)) {
        loads.add(0, load);
        load.value().addVariablesTo(supplied);
        load.inputs().forEach(input -> input.addVariablesTo(needed));
      }
    }
    needed.andNot(supplied);
    return needed.isEmpty() ? Optional.of(loads) : Optional.empty();
  }
}
