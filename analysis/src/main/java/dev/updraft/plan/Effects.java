package dev.updraft.plan;

import dev.updraft.ir.Access;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** Refuses a nest that does nothing that is worth a launch. */
public final class Effects {
  private Effects() {}

  /** Throws {@link Refused} unless the nest stores, reduces or searches. */
  public static void require(Nest nest) {
    Loop root = nest.root();
    if (root.carried().isEmpty() && Statements.written(root.body()).isEmpty() && !searches(root)) {
      throw noEffect(nest);
    }
  }

  /** Whether a fault depends on loaded data, as in a search. The original loop handles a hit. */
  private static boolean searches(Loop root) {
    BitSet loaded = new BitSet();
    Statements.all(root.body(), Access.class).forEach(load -> load.value().addVariablesTo(loaded));
    return Statements.all(root.body(), Fault.class).stream()
        .anyMatch(fault -> fault.guard().usesAny(loaded));
  }

  /** If all of a loop's effects lie on pruned paths, the reason for pruning one is reported. */
  private static Refused noEffect(Nest nest) {
    return new Refused(
        Stream.concat(
                Statements.all(nest.root().body(), Fault.class).stream(),
                nest.preconditions().stream())
            .map(Fault::why)
            .filter(why -> !List.of(Refusal.EXCEPTION, Refusal.NOT_COUNTED).contains(why.reason()))
            .findFirst()
            .orElse(new Refusal(Refusal.NO_EFFECT, describeIdle(nest))));
  }

  /** A sum such as {@code total += step} has been solved, and so is no longer carried. */
  private static String describeIdle(Nest nest) {
    return nest.exits().stream().allMatch(exit -> exit.outs().isEmpty() && exit.stores().isEmpty())
        ? "it stores nothing and computes nothing for later"
        : "its results follow from the number of iterations, so there is no work to share";
  }
}
