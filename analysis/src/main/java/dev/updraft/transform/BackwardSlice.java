package dev.updraft.transform;

import dev.updraft.ir.Access;
import dev.updraft.ir.Clear;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The part of a loop that some of its stores, faults and results need. */
final class BackwardSlice {
  private final Set<? extends Statement> wanted;
  private final BitSet live;
  private final Set<Memory> livePrivate = new HashSet<>();

  private BackwardSlice(Set<? extends Statement> wanted, Collection<Expr> values) {
    this.wanted = wanted;
    this.live = LoopCode.variables(values);
  }

  /**
   * Drops all other statements, and the checks of the dropped loads with them. Another part of the
   * transformed code must make those.
   *
   * @param values results of the loop, or expressions of one iteration, that must stay available
   */
  static Loop of(Loop loop, Set<? extends Statement> wanted, Collection<Expr> values) {
    BackwardSlice slice = new BackwardSlice(wanted, values);
    int known;
    Loop kept;
    do {
      known = slice.live.cardinality() + slice.livePrivate.size();
      kept = slice.trimmed(loop);
      kept.inputs().forEach(input -> input.addVariablesTo(slice.live));
    } while (known != slice.live.cardinality() + slice.livePrivate.size());
    return kept;
  }

  /** Walks backwards, so that one round finds all that does not pass between iterations. */
  private Loop trimmed(Loop loop) {
    List<Loop.Carried> carried =
        loop.carried().stream()
            .filter(value -> value.current().usesAny(live) || value.result().usesAny(live))
            .toList();
    carried.forEach(value -> value.next().addVariablesTo(live));
    List<Statement> body = new ArrayList<>();
    for (int i = loop.body().size() - 1; i >= 0; i--) {
      Statement statement = loop.body().get(i);
      Statement kept = statement instanceof Loop inner ? trimmed(inner) : statement;
      if (isNeeded(kept)) {
        body.add(0, kept);
        kept.inputs().forEach(input -> input.addVariablesTo(live));
        if (kept instanceof Access access && access.memory().storage() == Memory.Storage.PRIVATE) {
          livePrivate.add(access.memory());
        }
      }
    }
    return loop.with(carried, body);
  }

  private boolean isNeeded(Statement statement) {
    if (statement instanceof Loop loop) {
      return !loop.body().isEmpty() || !loop.carried().isEmpty();
    } else if (statement instanceof Clear clear) {
      return livePrivate.contains(clear.memory());
    } else if (statement instanceof Access access && !wanted.contains(access)) {
      return access.isLoad() ? access.value().usesAny(live) : livePrivate.contains(access.memory());
    }
    return wanted.contains(statement);
  }
}
