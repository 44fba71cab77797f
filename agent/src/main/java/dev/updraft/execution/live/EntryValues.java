package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.ExprValues;
import dev.updraft.ir.NodeKind;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.LiveValues;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Computes expressions for one entry of a loop. Each field and element is read once. */
public final class EntryValues extends ExprInterpreter {
  final EntryHeap heap;
  private final LiveValues locals;

  /** The index in {@link #references} of each reference that has been read. */
  private final ExprValues referenceIndices = new ExprValues();

  private final List<@Nullable Object> references = new ArrayList<>();

  /**
   * What has been read from the heap, in that order. All other values follow from it and the
   * locals.
   */
  private final List<Expr> heapReads = new ArrayList<>();

  /** The comparisons of two references, neither of which is the constant null. */
  private final List<Expr> comparisons = new ArrayList<>(0);

  private final BitSet readSlots = new BitSet();

  /** What a {@link ValueTrace} has computed for this entry, which the lists above leave out. */
  ValueTrace.@Nullable Run traced;

  /** {@code scope} is null for values that read the host's elements as they are. */
  public EntryValues(LiveProgram program, LiveValues locals, @Nullable Scope scope, String site) {
    this.locals = locals;
    this.heap = new EntryHeap(this, program, scope, site);
  }

  /**
   * Values that another thread can read while this one goes on. It may then find the heap in any
   * later state, so what it learns holds for no entry until that has been checked.
   */
  public EntryValues snapshot() {
    EntryValues snapshot = heap.newValues(locals.copy(), null);
    snapshot.heap.answerForThisThread();
    return snapshot;
  }

  /** A {@link #snapshot} that starts with what these values have read or been given. */
  EntryValues detached() {
    return snapshot().takeOver(this);
  }

  /** Values that start with what these have read, and can then be defined apart from them. */
  public EntryValues copy() {
    return heap.newValues(locals, false).takeOver(this);
  }

  /**
   * Gives these values again once the program has moved on. They then know only what has been read
   * for this entry, and throw an {@link IllegalStateException} if asked for more of the heap.
   */
  public Supplier<EntryValues> forLater() {
    LiveValues atEntry = locals.copy();
    return () -> heap.newValues(atEntry, true).takeOver(this);
  }

  /**
   * What these values have read and computed so far, for later entries. They must not have come
   * from a trace.
   *
   * @param roots the references that a later entry must have too, and not only objects like them
   */
  public RecordedValues recorded(List<Expr> roots) {
    return new RecordedValues(
        copy(),
        locals.copy(),
        (BitSet) readSlots.clone(),
        List.copyOf(heapReads),
        List.copyOf(comparisons),
        heap.snapshots(),
        roots);
  }

  /** Values for another entry, which start with all that these know. These must never change. */
  EntryValues takenOverBy(LiveValues frame, Scope later) {
    EntryValues again = heap.newValues(frame, later);
    again.shareAll(this);
    again.referenceIndices.share(referenceIndices);
    return again.takeOverObjects(this);
  }

  /** Takes another object for a reference that has been read from the heap. */
  void replace(Expr read, @Nullable Object other) {
    references.set((int) referenceIndices.at(referenceIndices.find(read)), other);
  }

  /** Empty values of the same entry, which take what they can from the run of a trace. */
  EntryValues tracedBy(ValueTrace.Run run) {
    EntryValues fresh = heap.newValues(locals, false);
    fresh.traced = run;
    return fresh;
  }

  public boolean isTraced() {
    return traced != null;
  }

  /** How many values have been computed or read, other than by a trace. */
  int interpreted() {
    return knownCount() + references.size();
  }

  /** The expressions that have been computed or read, other than by a trace. */
  List<Expr> evaluated() {
    List<Expr> all = known();
    all.addAll(referenceIndices.keys());
    return all;
  }

  private EntryValues takeOver(EntryValues other) {
    defineAll(other);
    referenceIndices.putAll(other.referenceIndices);
    return takeOverObjects(other);
  }

  private EntryValues takeOverObjects(EntryValues other) {
    references.addAll(other.references);
    heap.takeOver(other.heap);
    traced = other.traced;
    return this;
  }

  @Override
  public long applyAsLong(Expr expr) {
    int slot = traced == null ? -1 : traced.slotOf(expr);
    if (traced != null && slot >= 0) {
      return traced.number(slot);
    }
    if (expr.nodeKind() instanceof NodeKind.Local local) {
      readSlots.set(local.slot());
      return locals.bits(local.slot());
    }
    return super.applyAsLong(expr);
  }

  public @Nullable Object reference(Expr expr) {
    int slot = traced == null ? -1 : traced.slotOf(expr);
    if (traced != null && slot >= 0) {
      return traced.reference(slot);
    }
    if (expr.nodeKind() instanceof NodeKind.Local local) {
      readSlots.set(local.slot());
      return locals.reference(local.slot());
    }
    if (expr.isConstant()) {
      return null;
    }
    slot = referenceIndices.find(expr);
    if (slot >= 0) {
      return references.get((int) referenceIndices.at(slot));
    }
    Object read = heap.currentReference(expr);
    heapReads.add(expr);
    references.add(read);
    referenceIndices.put(expr, references.size() - 1L);
    return read;
  }

  /** An array that the plan's assumptions have shown not to be null. */
  Object array(Expr root) {
    return Objects.requireNonNull(reference(root));
  }

  /**
   * What the program's heap holds now, and not at entry. A tally is 0, and so is a variable or a
   * parameter that has not been defined.
   */
  public long current(Expr expr) {
    return heap.current(expr);
  }

  @Override
  protected long input(Expr expr) {
    long value = current(expr);
    if (expr.nodeKind() instanceof NodeKind.Same) {
      if (!expr.operand(0).isConstant() && !expr.operand(1).isConstant()) {
        comparisons.add(expr);
      }
    } else if (!(expr.nodeKind() instanceof NodeKind.Is)) {
      heapReads.add(expr);
    }
    return value;
  }
}
