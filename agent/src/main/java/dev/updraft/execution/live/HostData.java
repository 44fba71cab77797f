package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.HostElements;
import dev.updraft.residency.NativeSpan;
import dev.updraft.residency.NativeView;
import dev.updraft.support.HeapBudget;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The host's side of a memory's {@link Layout} at one entry.
 *
 * @param owner the object by which residency and the config's promises know the memory
 * @param rows null unless the layout is {@link Layout.Rows}
 * @param offHeap null unless the data is that of a direct buffer or of a native segment
 * @param column null unless the layout is {@link Layout.ObjectFields}
 */
public record HostData(
    Memory memory,
    Object owner,
    @Nullable RowSnapshot rows,
    @Nullable OffHeap offHeap,
    @Nullable ObjectColumn column) {
  /** Roughly what the host allocates for an object that a launch makes, beside its numbers. */
  private static final int BYTES_PER_OBJECT = 32;

  HostData(Memory memory, Object owner, @Nullable RowSnapshot rows, @Nullable OffHeap offHeap) {
    this(memory, owner, rows, offHeap, null);
  }

  /** Off-heap bytes, and the view that is their owner. A copy that stands in for them has none. */
  public record OffHeap(NativeSpan span, @Nullable NativeView view) {}

  /**
   * Finds the data of a memory that is not temporary. Throws {@link Refused} if it cannot.
   *
   * @param writes whether the loop may store to it
   */
  public static HostData of(Memory memory, EntryValues values, boolean writes) {
    Layout layout = memory.layout();
    if (layout instanceof Layout.FlatArray) {
      return new HostData(memory, values.array(layout.root()), null, null);
    } else if (layout instanceof Layout.DirectBuffer) {
      boolean bigEndian = HostElements.isBigEndian((Buffer) values.array(layout.root()));
      return offHeap(memory, values, bigEndian, writes);
    } else if (layout instanceof Layout.NativeSegment segment) {
      return offHeap(memory, values, segment.bigEndian(), writes);
    } else if (layout instanceof Layout.Lengths) {
      RowSnapshot rows = snapshot(layout.root(), memory.extents(), layout.path(), values);
      return new HostData(memory, rows.lengths(layout.path().length()), null, null);
    } else if (layout instanceof Layout.ClassTags tags) {
      RowSnapshot rows = snapshot(layout.root(), memory.extents(), layout.path(), values);
      return new HostData(memory, rows.tags(layout.path().length(), tags.classes()), null, null);
    } else if (layout instanceof Layout.Results results) {
      return new HostData(memory, newResults(memory, results, values), null, null);
    }
    AccessPath toRows = layout.path().prefix(layout.path().length() - 1);
    RowSnapshot rows = snapshot(layout.root(), memory.extents(), toRows, values);
    if (layout instanceof Layout.ObjectFields) {
      ObjectColumn column = rows.column(layout.path());
      return new HostData(memory, column.elements, null, null, column);
    }
    // The fields of an array's objects are separate memories, so the array cannot own them all.
    Object root = values.array(layout.root());
    boolean isMatrix = !toRows.hasFields() && root.getClass().getComponentType().isArray();
    return new HostData(memory, isMatrix ? root : rows.leaves(), rows, null);
  }

  private static Object newResults(Memory memory, Layout.Results layout, EntryValues values) {
    double length = 1;
    for (Expr extent : memory.extents()) {
      length *= (double) values.applyAsLong(extent);
    }
    double bytes =
        length * (layout.value() == null ? 2 * memory.element().bytes() : BYTES_PER_OBJECT);
    if (length > Integer.MAX_VALUE - Long.BYTES || !HeapBudget.heapHasRoomFor(2 * (long) bytes)) {
      throw Refused.tooLarge("the heap has no room for a second copy of " + memory.name());
    }
    return HostElements.newArray(memory.element(), (int) length);
  }

  private static HostData offHeap(
      Memory memory, EntryValues values, boolean bigEndian, boolean writes) {
    NativeSpan span = values.heap.span(memory);
    boolean inRows = memory.extents().size() > 1;
    NativeView.Key key =
        new NativeView.Key(span.from(), span.to(), memory.element(), bigEndian, inRows);
    NativeView view = values.heap.view(span, key, writes);
    return new HostData(memory, view.owner(), null, new OffHeap(span, view));
  }

  /**
   * An outer extent may have come from the snapshot of another path through the same objects. If a
   * thread replaced a row between the two, the kernel's indices would not fit this snapshot.
   */
  static RowSnapshot snapshot(Expr root, List<Expr> extents, AccessPath path, EntryValues values) {
    RowSnapshot rows = values.heap.rows(root, path);
    for (Expr extent : extents) {
      if (extent.nodeKind() instanceof NodeKind.Extent node
          && rows.extent(node.path().length()) != values.applyAsLong(extent)) {
        throw new Refused(Refusal.SHARED_ROWS, "another thread is replacing the rows of " + root);
      }
    }
    return rows;
  }

  public HostArray host() {
    NativeView view = offHeap == null ? null : offHeap.view();
    if (view != null) {
      return HostArray.of(view);
    } else if (owner instanceof Buffer[] buffers) {
      return HostArray.rows(buffers, buffers, buffers[0].capacity(), memory.element());
    } else if (owner instanceof Buffer buffer) {
      return HostArray.direct(buffer);
    }
    return rows == null
        ? HostArray.flat(owner)
        : HostArray.nested(owner, rows.leaves(), rows.pitches(), memory.element());
  }

  /** The same memory in other arrays of the same shape. */
  public HostData standIn(HostArray other) {
    if (other.owner() == owner) {
      return this;
    } else if (rows == null) {
      Object copy = other.owner();
      if (owner instanceof Buffer[] buffers) {
        Buffer[] typed = buffers.clone();
        Arrays.setAll(typed, r -> (Buffer) other.row(r));
        copy = typed;
      }
      return new HostData(
          memory, copy, null, offHeap == null ? null : new OffHeap(offHeap.span(), null));
    }
    @Nullable Object[] leaves = rows.leaves().clone();
    Arrays.setAll(leaves, other::row);
    return new HostData(
        memory, leaves, new RowSnapshot(leaves, leaves.length, AccessPath.ofRank(1)), null);
  }

  /** Whether its elements lie in Java arrays that are the program's own or the agent's tables. */
  public boolean isInArrays() {
    return offHeap == null
        && column == null
        && owner.getClass().isArray()
        && !(owner instanceof Buffer[]);
  }

  /**
   * Whether another entry has the same off-heap data, if this is any. Throws {@link Refused} as
   * {@link #of} does.
   */
  public boolean isSameOffHeapFor(EntryValues values, boolean writes) {
    OffHeap other = offHeap == null ? null : of(memory, values, writes).offHeap;
    return offHeap == null
        || (other != null
            && other.view == offHeap.view
            && other.span.mapping() == offHeap.span.mapping());
  }

  /** Whether the JVM would throw if another thread of the program accessed it. */
  public boolean isConfined() {
    return offHeap != null && offHeap.span().owner() != null;
  }

  /** Whether two of its indices name the same element. */
  public boolean overlapsItself() {
    return rows != null && rows.members().repeats();
  }

  public boolean overlaps(HostData other) {
    if (offHeap != null && other.offHeap != null) {
      return offHeap.span().mayOverlap(other.offHeap.span());
    }
    if (rows == null && other.rows == null) {
      return owner == other.owner && memory.element() == other.memory.element();
    }
    if (memory.element() != other.memory.element()) {
      return false;
    }
    if (rows == null) {
      return Objects.requireNonNull(other.rows).members().contains(owner);
    }
    return other.rows == null
        ? rows.members().contains(other.owner)
        : rows.members().intersects(other.rows.members());
  }
}
