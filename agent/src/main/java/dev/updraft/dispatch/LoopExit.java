package dev.updraft.dispatch;

import dev.updraft.execution.live.EntryValues;
import dev.updraft.execution.live.ExitStores;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Nest;
import dev.updraft.weaving.gate.LiveValues;
import java.util.List;
import java.util.Map;

/** Leaves the program's locals and fields as the original loop would have after a launch. */
final class LoopExit {
  private LoopExit() {}

  /** The index of the exit that a launch has reached. */
  static int reached(List<Nest.Exit> exits, EntryValues values) {
    int index = 0;
    while (!values.holds(exits.get(index).guard())) {
      index++;
    }
    return index;
  }

  /** Stores the values of the exit that was reached, and returns its index. */
  static int take(List<Nest.Exit> exits, EntryValues values, LiveValues locals, ExitStores stores) {
    int taken = reached(exits, values);
    // The outs are computed from the locals at entry, so none is stored until all are known.
    LiveValues outs = locals.copy();
    Map<Integer, Expr> changed = exits.get(taken).outs();
    changed.forEach(
        (slot, value) -> {
          if (value.kind() == Kind.REF) {
            outs.setReference(slot, values.reference(value));
          } else {
            outs.setBits(slot, values.applyAsLong(value));
          }
        });
    stores.store(exits.get(taken).stores());
    for (int slot : changed.keySet()) {
      locals.setBits(slot, outs.bits(slot));
      locals.setReference(slot, outs.reference(slot));
    }
    return taken;
  }
}
