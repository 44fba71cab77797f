package dev.updraft.plan;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Removes dependences between iterations that share elements but not values. Counts such as {@code
 * bins[pixel]++} become additions in any order. An array that each iteration fills before it reads
 * it gets a copy per iteration, and the last iteration fills the original too; binding checks that
 * this is enough.
 */
public final class Privatisation {
  private final Map<Memory, Memory> copies = new LinkedHashMap<>();
  private Loop root;

  private Privatisation(Loop original) {
    root = original;
    for (Memory memory : Statements.written(original.body())) {
      List<Access> accesses =
          Statements.all(root.body(), Access.class).stream()
              .filter(access -> access.memory().equals(memory))
              .toList();
      if (memory.storage() != Memory.Storage.HOST) {
        continue;
      }
      if (isScratch(memory, accesses)) {
        expand(memory);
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

  /** For each scratch memory, the program's array of which it holds a copy per iteration. */
  public Map<Memory, Memory> copies() {
    return Collections.unmodifiableMap(copies);
  }

  /** Whether a subscript steps steadily with the root's counter. */
  private boolean moves(Access access) {
    for (Expr subscript : access.subscripts()) {
      Expr stride = Polynomial.stride(subscript, root.counter());
      boolean fromData =
          Statements.all(root.body()).stream()
              .anyMatch(statement -> statement.results().stream().anyMatch(subscript::uses));
      if (!stride.is(0) && stride.isKnownAtEntry() && !fromData) {
        return true;
      }
    }
    return false;
  }

  private boolean isScratch(Memory memory, List<Access> accesses) {
    boolean hasOtherWork =
        !root.carried().isEmpty()
            || Statements.all(root.body(), Access.class).stream()
                .anyMatch(
                    other -> !other.isLoad() && !StaticDependences.isRootInvariant(other, root));
    return hasOtherWork
        && memory.extents().size() == 1
        && !accesses.get(0).isLoad()
        && StaticDependences.isRootInvariant(accesses.get(0), root)
        && accesses.stream().anyMatch(Access::isLoad);
  }

  private void expand(Memory memory) {
    Expr counter = root.counter();
    Memory copy =
        Memory.temporary(
            memory.name(),
            Memory.Storage.SCRATCH,
            counter.pool().variable(Kind.REF),
            memory.element(),
            List.of(root.count(), memory.extents().get(0)));
    copies.put(copy, memory);
    Expr last = counter.equalTo(root.count().plus(-1));
    Function<Statement, List<? extends Statement>> redirect =
        statement -> {
          if (!(statement instanceof Access access) || !access.memory().equals(memory)) {
            return List.of(statement);
          }
          List<Expr> subscripts = List.of(counter, access.subscripts().get(0));
          Access own =
              new Access(
                  access.mode(), access.guard(), copy, subscripts, access.value(), access.origin());
          return access.isLoad()
              ? List.of(own)
              : List.of(own, access.guardedBy(access.guard().and(last)));
        };
    root = root.withBody(Statements.rewrite(root.body(), redirect));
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
