package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Restructuring;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Lets every iteration read the values from before the loop, where it has only anti-dependences. In
 *
 * <pre>{@code
 * for (int i = 0; i < n - 1; i++) a[i] = a[i + 1] + b[i];
 * }</pre>
 *
 * one parallel loop stores to a temporary array, and a second copies those elements to {@code a}.
 * That has the effect of reading from a snapshot, and copies only what is written.
 */
final class DelayedStores {
  private DelayedStores() {}

  static Optional<Rewrite> of(DependentLoop whole) {
    Map<Memory, Memory> temporaries = new HashMap<>();
    for (LoopDependences.Conflict pair : whole.dependences().conflicts()) {
      if (whole.dependences().isCarried(pair)) {
        if (!pair.source().isLoad()) {
          return Optional.empty();
        }
        temporaries.computeIfAbsent(
            pair.source().memory(),
            memory -> LoopCode.temporary(memory.element(), memory.extents()));
      }
    }
    List<Access> stores = new ArrayList<>();
    List<Access> loads = new ArrayList<>();
    whole.accesses().stream()
        .filter(access -> temporaries.containsKey(access.memory()))
        .forEach(access -> (access.isLoad() ? loads : stores).add(access));
    if (stores.isEmpty() || !whole.loop().carried().isEmpty()) {
      return Optional.empty();
    }
    Map<Statement, List<Statement>> computing = new HashMap<>();
    Map<Statement, List<Statement>> copying = new HashMap<>();
    Set<Statement> copies = new HashSet<>();
    for (Access store : stores) {
      Memory temporary = Objects.requireNonNull(temporaries.get(store.memory()));
      Expr value = whole.pool().variable(store.value().kind());
      copies.add(store.withValue(value));
      computing.put(store, List.of(moved(store, Access.Mode.STORE, temporary, store.value())));
      copying.put(
          store, List.of(moved(store, Access.Mode.LOAD, temporary, value), store.withValue(value)));
    }
    Loop copy = BackwardSlice.of(replaced(whole.loop(), copying), copies, List.of());
    if (whole.readsWritten(copy)) {
      return Optional.empty();
    }
    List<Loop> loops = List.of(replaced(whole.loop(), computing), LoopCode.copy(copy));
    return whole
        .prove(new Legality.Independent(stores, loads))
        .map(
            noFlow ->
                Rewrite.into(Restructuring.Transformation.DELAYED_STORES, loops, List.of(noFlow)));
  }

  /** It keeps the origin, because its subscripts are in range wherever those of the store are. */
  private static Access moved(Access store, Access.Mode mode, Memory memory, Expr value) {
    return new Access(mode, store.guard(), memory, store.subscripts(), value, store.origin());
  }

  private static Loop replaced(Loop loop, Map<Statement, List<Statement>> replacements) {
    return loop.withBody(
        Statements.rewrite(
            loop.body(),
            one ->
                one instanceof Access
                    ? replacements.getOrDefault(one, List.of(one))
                    : List.of(one)));
  }
}
