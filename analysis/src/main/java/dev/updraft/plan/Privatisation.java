package dev.updraft.plan;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Removes dependences between iterations that share elements but not values. Counts such as {@code
 * bins[pixel]++} become additions in any order. An array that each iteration seems to fill before
 * it reads it is only noted here: binding proves in which loops it is private, and then each worker
 * or each point of a device gets a copy.
 */
public final class Privatisation {
  private final Set<Memory> scratch = new LinkedHashSet<>();

  /** The variables that loads and inner loops define. */
  private final BitSet data = new BitSet();

  private Loop root;

  private Privatisation(Loop original) {
    root = original;
    for (Statement statement : Statements.all(root.body())) {
      statement.results().forEach(result -> result.addVariablesTo(data));
    }
    for (Memory memory : Statements.written(original.body())) {
      List<Access> accesses =
          Statements.all(root.body(), Access.class).stream()
              .filter(access -> access.memory().equals(memory))
              .toList();
      if (memory.storage() != Memory.Storage.HOST) {
        continue;
      }
      if (isScratch(accesses)) {
        scratch.add(memory);
      } else if ((memory.element() == Element.INT || memory.element() == Element.LONG)
          && !accesses.stream().allMatch(this::moves)) {
        addInAnyOrder(accesses);
      }
    }
  }

  public static Privatisation of(Loop root) {
    return new Privatisation(root);
  }

  public Loop root() {
    return root;
  }

  /** The arrays that may prove private. */
  public Set<Memory> scratch() {
    return Collections.unmodifiableSet(scratch);
  }

  /** Whether a subscript steps steadily with the root's counter. */
  private boolean moves(Access access) {
    for (Expr subscript : access.subscripts()) {
      Expr stride = Polynomial.stride(subscript, root.counter());
      if (!stride.is(0) && stride.isKnownAtEntry() && !subscript.usesAny(data)) {
        return true;
      }
    }
    return false;
  }

  private boolean isScratch(List<Access> accesses) {
    return !accesses.get(0).isLoad()
        && StaticDependences.invariantIn(root).test(accesses.get(0))
        && hasOtherWork();
  }

  /** Without that, the iterations before the last would be run for nothing. */
  private boolean hasOtherWork() {
    return !root.carried().isEmpty()
        || Statements.all(root.body(), Access.class).stream()
            .filter(other -> !other.isLoad())
            .anyMatch(StaticDependences.invariantIn(root).negate());
  }

  private void addInAnyOrder(List<Access> accesses) {
    Map<Statement, List<Access>> replacements = new HashMap<>();
    BitSet loaded = new BitSet();
    for (int i = 0; i < accesses.size(); i += 2) {
      Access load = accesses.get(i);
      Access store = accesses.get(Math.min(i + 1, accesses.size() - 1));
      if (!load.isLoad()
          || store.isLoad()
          || !load.sameElement(store)
          || !load.guard().equals(store.guard())
          || !areSiblings(load, store)) {
        return;
      }
      load.value().addVariablesTo(loaded);
      Expr amount = Polynomial.difference(store.value(), load.value());
      replacements.put(load, List.of());
      replacements.put(
          store,
          List.of(
              new Access(
                  Access.Mode.ADD,
                  store.guard(),
                  store.memory(),
                  store.subscripts(),
                  amount,
                  store.origin())));
    }
    Loop added =
        root.withBody(
            Statements.rewrite(
                root.body(),
                step -> replacements.containsKey(step) ? replacements.get(step) : List.of(step)));
    if (!Statements.used(List.of(added)).intersects(loaded)) {
      root = added;
    }
  }

  private boolean areSiblings(Access first, Access second) {
    return Statements.all(List.of(root), Loop.class).stream()
        .anyMatch(loop -> loop.body().contains(first) && loop.body().contains(second));
  }
}
