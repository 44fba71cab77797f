package dev.updraft.optimise;

import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * Moves before a loop the loads and checks that are the same in each of its iterations, and keeps
 * in a variable an element that every iteration updates, as in
 *
 * <pre>{@code
 * for (int k = 0; k < n; k++) c[i] += a[i * n + k] * scale[i];
 * }</pre>
 */
public final class Hoisting {
  private final List<Statement> before = new ArrayList<>();
  private final List<Statement> after = new ArrayList<>();
  private Loop loop;

  public Hoisting(Loop loop) {
    this.loop = loop;
  }

  /** Applies {@link #everywhere} to the loops within the root. */
  public static Nest fromInnerLoops(Nest nest) {
    return nest.withRoot(nest.root().withBody(everywhere(nest.root().body())));
  }

  /** Makes the root's invariant faults preconditions, so that the host checks them once. */
  public static Nest intoPreconditions(Nest nest) {
    Hoisting hoisting = new Hoisting(nest.root()).invariants(false);
    return nest.withRoot(hoisting.loop, Statements.all(hoisting.before, Fault.class));
  }

  /** Forwards loads, hoists invariants and promotes elements, in every loop at any depth. */
  public static List<Statement> everywhere(List<Statement> body) {
    return Statements.rewrite(
        body,
        statement ->
            statement instanceof Loop loop
                ? new Hoisting(Forwarding.within(loop)).invariants(true).elements().statements()
                : List.of(statement));
  }

  public List<Statement> before() {
    return List.copyOf(before);
  }

  public Loop loop() {
    return loop;
  }

  /** The loop with what now stands before and after it. */
  public List<Statement> statements() {
    List<Statement> all = new ArrayList<>(before);
    all.add(loop);
    all.addAll(after);
    return all;
  }

  /** Moves invariant faults, and invariant loads too if asked. */
  public Hoisting invariants(boolean loads) {
    BitSet varying = loop.varying();
    Set<Memory> written = Statements.written(loop.body());
    List<Statement> rest = new ArrayList<>();
    for (Statement statement : loop.body()) {
      boolean movable =
          statement instanceof Fault
              || (loads
                  && statement instanceof Access access
                  && !written.contains(access.memory()));
      if (movable && statement.inputs().stream().noneMatch(input -> input.usesAny(varying))) {
        before.add(statement.guardedBy(loop.entered().and(statement.guard())));
        BitSet moved = new BitSet();
        statement.results().forEach(result -> result.addVariablesTo(moved));
        varying.andNot(moved);
      } else {
        rest.add(statement);
      }
    }
    loop = loop.withBody(rest);
    return this;
  }

  /** Keeps in a variable each element that is all that the loop touches of its memory. */
  public Hoisting elements() {
    for (Memory memory : Statements.written(loop.body())) {
      List<Access> accesses =
          Statements.all(loop.body(), Access.class).stream()
              .filter(access -> access.memory().equals(memory))
              .toList();
      if (isOneElement(accesses)) {
        promote(accesses.get(0), accesses.get(1));
      }
    }
    return this;
  }

  private boolean isOneElement(List<Access> accesses) {
    if (accesses.size() != 2 || !loop.body().containsAll(accesses)) {
      return false;
    }
    Access load = accesses.get(0);
    Access store = accesses.get(1);
    BitSet varying = loop.varying();
    return load.isLoad()
        && store.mode() == Access.Mode.STORE
        && load.sameElement(store)
        && load.guard().equals(store.guard())
        && load.inputs().stream().noneMatch(input -> input.usesAny(varying))
        && Statements.all(loop.body(), Clear.class).isEmpty();
  }

  /**
   * Keeps an element in a variable. The loop's own body must load it and then store it, under one
   * guard that does not vary, and nothing else in the loop may access it.
   */
  public void promote(Access load, Access store) {
    Exprs pool = load.value().pool();
    Expr first = pool.variable(load.value().kind());
    Expr result = pool.variable(first.kind());
    Expr guard = loop.entered().and(load.guard());
    before.add(load.withValue(first).guardedBy(guard));
    after.add(store.withValue(result).guardedBy(guard));
    List<Statement> body = new ArrayList<>(loop.body());
    body.removeAll(List.of(load, store));
    List<Loop.Carried> carried = new ArrayList<>(loop.carried());
    carried.add(new Loop.Carried(load.value(), first, store.value(), result));
    loop = loop.with(carried, body);
  }
}
