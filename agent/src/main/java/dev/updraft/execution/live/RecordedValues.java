package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.LiveValues;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of one entry, with the locals, fields, elements and rows from which they all follow.
 * It never changes, so any thread may use it.
 *
 * <p>A program makes new lambdas, views and other small holders for each entry. So a later entry
 * may have another object of the same class, if all that is read of it is the same.
 */
public final class RecordedValues {
  private final EntryValues values;
  private final LiveValues locals;
  private final BitSet slots;
  private final List<Expr> heapReads;
  private final List<Expr> comparisons;
  private final List<RowSnapshot> rows;

  /** The locals and the reads that must give the very same object. */
  private final BitSet rootSlots = new BitSet();

  private final BitSet rootReads = new BitSet();

  /** Each of the {@code heapReads} comes after those that its own operands need. */
  RecordedValues(
      EntryValues values,
      LiveValues locals,
      BitSet slots,
      List<Expr> heapReads,
      List<Expr> comparisons,
      List<RowSnapshot> rows,
      List<Expr> roots) {
    this.values = values;
    this.locals = locals;
    this.slots = slots;
    this.heapReads = heapReads;
    this.comparisons = comparisons;
    this.rows = rows;
    for (Expr root : roots) {
      if (root.nodeKind() instanceof NodeKind.Local local) {
        rootSlots.set(local.slot());
      } else {
        rootReads.set(heapReads.indexOf(root));
      }
    }
  }

  /** The values of a later entry, with every result of these. Null if one of the inputs differs. */
  public @Nullable EntryValues repeatedBy(LiveValues frame, Scope scope) {
    boolean hasOtherObjects = false;
    for (int slot = slots.nextSetBit(0); slot >= 0; slot = slots.nextSetBit(slot + 1)) {
      if (frame.bits(slot) != locals.bits(slot)) {
        return null;
      } else if (frame.reference(slot) != locals.reference(slot)) {
        if (rootSlots.get(slot) || !areAlike(frame.reference(slot), locals.reference(slot))) {
          return null;
        }
        hasOtherObjects = true;
      }
    }
    EntryValues again = values.takenOverBy(frame, scope);
    for (int i = 0; i < heapReads.size(); i++) {
      Expr read = heapReads.get(i);
      if (read.kind() != Kind.REF) {
        if (again.current(read) != again.applyAsLong(read)) {
          return null;
        }
        continue;
      }
      Object now = again.heap.currentReference(read);
      Object before = again.reference(read);
      if (now != before) {
        if (rootReads.get(i) || !areAlike(now, before)) {
          return null;
        }
        again.replace(read, now);
        hasOtherObjects = true;
      }
    }
    return (!hasOtherObjects || comparesAlike(again)) && hasSameRows() ? again : null;
  }

  /** Two such objects pass the same tests for null and for a class. */
  private static boolean areAlike(@Nullable Object one, @Nullable Object other) {
    return one != null && other != null && one.getClass() == other.getClass();
  }

  private boolean comparesAlike(EntryValues again) {
    for (int i = 0; i < comparisons.size(); i++) {
      if (again.current(comparisons.get(i)) != again.applyAsLong(comparisons.get(i))) {
        return false;
      }
    }
    return true;
  }

  private boolean hasSameRows() {
    for (int i = 0; i < rows.size(); i++) {
      if (!rows.get(i).isCurrent()) {
        return false;
      }
    }
    return true;
  }
}
