package dev.updraft.plan;

import dev.updraft.ir.Access;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.optimise.DeadCode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Frees inner loops from the variables that they only set for the code after the nest, such as a
 * field that serves as a temporary:
 *
 * <pre>{@code
 * for (int k = 0; k < n; k++)
 *   for (int i = 0; i < n; i++) { this.t = 1 / rho[k][i]; out[k][i] = t * t; }
 * }</pre>
 *
 * The very last iteration stores such a value in scratch memory, and the root loads it from there
 * as it ends. The inner loops then carry nothing, and can be spread over threads.
 */
public final class LastValues {
  private final Loop root;

  /** The stores to be added at the end of each loop's body, by its counter. */
  private final Map<Expr, List<Statement>> stores = new HashMap<>();

  private final List<Statement> loads = new ArrayList<>();

  private LastValues(Loop root) {
    this.root = root;
  }

  /** Leaves the nest as it is unless all that its root carries are such values. */
  public static Nest extract(Nest nest) {
    Loop root = nest.root();
    if (root.carried().isEmpty() || carryingLoops(root) == 0) {
      return nest;
    }
    LastValues values = new LastValues(root);
    Expr isLast = ArrayExpansion.isLast(List.of(root));
    List<Loop.Carried> carried = new ArrayList<>();
    BitSet currents = new BitSet();
    for (Loop.Carried value : root.carried()) {
      Expr current = value.current();
      Expr last = values.atEnd(value.next(), List.of(root), current, current);
      carried.add(
          new Loop.Carried(current, value.first(), isLast.choose(last, current), value.result()));
      current.addVariablesTo(currents);
    }
    List<Statement> body = values.withStores(root);
    body.addAll(values.loads);
    Nest freed = DeadCode.remove(nest.withRoot(root.with(carried, body)));
    boolean gains =
        carryingLoops(freed.root()) < carryingLoops(root)
            && !Statements.used(freed.root().body()).intersects(currents);
    return gains ? freed : nest;
  }

  /** The inner loops that store to the program's arrays and carry a value. */
  private static long carryingLoops(Loop root) {
    return Statements.all(root.body(), Loop.class).stream()
        .filter(loop -> !loop.carried().isEmpty())
        .filter(
            loop ->
                Statements.written(loop.body()).stream()
                    .anyMatch(memory -> memory.storage() == Memory.Storage.HOST))
        .count();
  }

  /**
   * The value of an expression as the last iteration of some loops ends. It follows only conditions
   * that are known at entry. So where it reaches {@code current}, no iteration has changed that.
   *
   * @param current the variable that the innermost of the loops carries
   * @param unchanged what stands for its first value
   */
  private Expr atEnd(Expr value, List<Loop> loops, Expr current, Expr unchanged) {
    if (value.equals(current)) {
      return unchanged;
    }
    if (value.isKnownAtEntry()) {
      return value;
    }
    if (value.isChoice() && value.operand(0).isKnownAtEntry()) {
      return value
          .operand(0)
          .choose(
              atEnd(value.operand(1), loops, current, unchanged),
              atEnd(value.operand(2), loops, current, unchanged));
    }
    for (Statement statement : loops.get(loops.size() - 1).body()) {
      if (statement instanceof Loop inner
          && inner.results().contains(value)
          && inner.isCounted()
          && inner.entered().isKnownAtEntry()) {
        Loop.Carried own = inner.carried().get(inner.results().indexOf(value));
        Expr first = atEnd(own.first(), loops, current, unchanged);
        List<Loop> deeper = new ArrayList<>(loops);
        deeper.add(inner);
        return inner.entered().choose(atEnd(own.next(), deeper, own.current(), first), first);
      }
    }
    return keep(value, loops);
  }

  private Expr keep(Expr value, List<Loop> loops) {
    Expr kept = value.pool().variable(value.kind());
    List<Expr> place = List.of(root.counter().like(0));
    Memory memory =
        Memory.temporary(
            "last",
            Memory.Storage.SCRATCH,
            kept,
            Element.holding(value.kind()),
            List.of(root.counter().like(1)));
    Origin origin = new Origin(value.toString(), "");
    stores
        .computeIfAbsent(loops.get(loops.size() - 1).counter(), key -> new ArrayList<>())
        .add(
            new Access(
                Access.Mode.STORE, ArrayExpansion.isLast(loops), memory, place, value, origin));
    Expr stored = ArrayExpansion.isLast(List.of(root));
    for (Loop inner : loops.subList(1, loops.size())) {
      stored = stored.and(inner.entered());
    }
    loads.add(new Access(Access.Mode.LOAD, stored, memory, place, kept, origin));
    return kept;
  }

  private List<Statement> withStores(Loop loop) {
    List<Statement> body = new ArrayList<>();
    for (Statement statement : loop.body()) {
      body.add(statement instanceof Loop inner ? inner.withBody(withStores(inner)) : statement);
    }
    body.addAll(stores.getOrDefault(loop.counter(), List.of()));
    return body;
  }
}
