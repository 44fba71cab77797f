package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.LiveValues;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of one entry, with the locals, fields, elements and rows from which they all follow.
 * It never changes, so any thread may use it.
 */
public final class RecordedValues {
  private final EntryValues values;
  private final LiveValues locals;
  private final BitSet slots;
  private final List<Expr> heapReads;
  private final List<RowSnapshot> rows;

  /** Each of the {@code heapReads} comes after those that its own operands need. */
  RecordedValues(
      EntryValues values,
      LiveValues locals,
      BitSet slots,
      List<Expr> heapReads,
      List<RowSnapshot> rows) {
    this.values = values;
    this.locals = locals;
    this.slots = slots;
    this.heapReads = heapReads;
    this.rows = rows;
  }

  /** The values of a later entry, with every result of these. Null if one of the inputs differs. */
  public @Nullable EntryValues repeatedBy(LiveValues frame, Scope scope) {
    for (int slot = slots.nextSetBit(0); slot >= 0; slot = slots.nextSetBit(slot + 1)) {
      if (frame.bits(slot) != locals.bits(slot)
          || frame.reference(slot) != locals.reference(slot)) {
        return null;
      }
    }
    EntryValues again = values.takenOverBy(frame, scope);
    for (int i = 0; i < heapReads.size(); i++) {
      Expr read = heapReads.get(i);
      boolean isSame =
          read.kind() == Kind.REF
              ? again.currentReference(read) == again.reference(read)
              : again.current(read) == again.applyAsLong(read);
      if (!isSame) {
        return null;
      }
    }
    for (int i = 0; i < rows.size(); i++) {
      if (!rows.get(i).isCurrent()) {
        return null;
      }
    }
    return again;
  }
}
