package dev.updraft.transform;

import dev.updraft.bind.LoopDependences;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.optimise.Hoisting;
import dev.updraft.plan.Legality;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Keeps in a variable an element that a loop updates while it reads other elements of the same
 * array, as in
 *
 * <pre>{@code
 * for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[k][j];
 * }</pre>
 *
 * Only the dependence test can tell that those are other elements. A GPU's thread would otherwise
 * wait for memory in each iteration.
 */
final class ElementPromotion {
  private final ToLongFunction<Expr> sample;
  private final List<Legality> legality = new ArrayList<>();

  ElementPromotion(ToLongFunction<Expr> sample) {
    this.sample = sample;
  }

  /** What the promotions so far rest on. */
  List<Legality> legality() {
    return List.copyOf(legality);
  }

  /** Promotes elements in the innermost loops within a loop. */
  Loop within(List<Loop> around, Loop loop) {
    List<Loop> deeper = LoopCode.within(around, unguarded(loop));
    List<Statement> body = new ArrayList<>();
    for (Statement statement : loop.body()) {
      if (!(statement instanceof Loop inner)) {
        body.add(statement);
      } else if (Statements.all(inner.body(), Loop.class).isEmpty()) {
        body.addAll(promoted(deeper, inner));
      } else {
        body.add(within(deeper, inner));
      }
    }
    return loop.withBody(body);
  }

  private List<Statement> promoted(List<Loop> around, Loop loop) {
    Hoisting hoisting = new Hoisting(loop);
    BitSet varying = loop.varying();
    List<Access> accesses = Statements.all(loop.body(), Access.class);
    for (Memory memory : Statements.written(loop.body())) {
      List<Access> others =
          new ArrayList<>(accesses.stream().filter(one -> one.memory().equals(memory)).toList());
      List<Access> stores = others.stream().filter(one -> !one.isLoad()).toList();
      if (memory.storage() != Memory.Storage.HOST || stores.size() != 1) {
        continue;
      }
      Access store = stores.get(0);
      Access load = others.stream().filter(store::sameElement).findFirst().orElseThrow();
      others.removeAll(List.of(load, store));
      if (load.isLoad()
          && load.guard().equals(store.guard())
          && load.inputs().stream().noneMatch(input -> input.usesAny(varying))
          && isNeverRead(around, loop, store, others)) {
        hoisting.promote(load, store);
      }
    }
    return hoisting.statements();
  }

  private boolean isNeverRead(List<Loop> around, Loop loop, Access store, List<Access> loads) {
    Legality noFlow =
        new Legality(around, unguarded(loop), new Legality.Independent(List.of(store), loads));
    boolean holds = LoopDependences.holds(noFlow, sample);
    if (holds) {
      legality.add(noFlow);
    }
    return holds;
  }

  /** The loop with its guard in its trips, where the dependence test takes it into account. */
  private static Loop unguarded(Loop loop) {
    Expr trips = loop.guard().choose(loop.count(), loop.count().like(0));
    return loop.withTrips(trips).guardedBy(loop.guard().like(1));
  }
}
