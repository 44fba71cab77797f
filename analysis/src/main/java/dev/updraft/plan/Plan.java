package dev.updraft.plan;

import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.optimise.DeadCode;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A nest whose iterations are independent for at least some values at entry.
 *
 * @param nest its root's carried values are those of {@code reductions}
 * @param copies for each scratch memory, the program's array of which it holds a copy per iteration
 */
public record Plan(
    Nest nest,
    ReductionLoop reductions,
    Map<Memory, Memory> copies,
    List<Phase> phases,
    Promises promises) {

  /** Throws {@link Refused} where no values can make the iterations independent. */
  public static Plan of(Nest original, Promises promises) {
    Nest lifted = ArgMinMax.carry(original.withRoot(SlidingWindows.reload(original.root())));
    List<Statement> alive = DeadCode.remove(List.of(lifted.root()), lifted.outputs());
    if (alive.isEmpty()) {
      throw noEffect(lifted);
    }
    ReductionLoop reductions = ReductionLoop.of((Loop) alive.get(0), promises.reassociate());
    Loop root = reductions.loop();
    if (root.carried().isEmpty() && Statements.written(root.body()).isEmpty() && !searches(root)) {
      throw noEffect(lifted);
    }
    Privatisation shared = new Privatisation(root);
    if (!promises.independent()) {
      StaticDependences.refuse(shared.root());
    }
    List<Nest.Exit> exits =
        lifted.exits().stream().map(exit -> exit.map(reductions::finish)).toList();
    Nest nest = new Nest(lifted.preconditions(), shared.root(), exits, lifted.memories());
    return new Plan(
        nest, reductions, shared.copies(), Fission.of(nest.root(), reductions, promises), promises);
  }

  public Loop root() {
    return nest.root();
  }

  /** The operators that depend on the iteration, and so must be computed where the loop runs. */
  public List<Expr> operations() {
    return Statements.parts(Statements.inputs(List.of(root()))).stream()
        .filter(part -> !part.isKnownAtEntry() && part.op() != null)
        .toList();
  }

  /** Whether it looks at the data for a reason to end, which the original loop then finds again. */
  private static boolean searches(Loop root) {
    BitSet loaded = new BitSet();
    Statements.all(root.body(), Access.class).forEach(load -> load.value().addVariablesTo(loaded));
    return Statements.all(root.body(), Fault.class).stream()
        .anyMatch(fault -> fault.guard().usesAny(loaded));
  }

  /** Often all of a loop's effects lie on paths that were struck off, and those are the reason. */
  private static Refused noEffect(Nest lifted) {
    return new Refused(
        Stream.concat(
                Statements.all(lifted.root().body(), Fault.class).stream(),
                lifted.preconditions().stream())
            .map(Fault::why)
            .filter(why -> !List.of(Refusal.EXCEPTION, Refusal.NOT_COUNTED).contains(why.reason()))
            .findFirst()
            .orElse(
                new Refusal(
                    Refusal.NO_EFFECT, "it stores nothing and computes nothing for later")));
  }
}
