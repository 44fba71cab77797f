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
import java.nio.Buffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The host's side of a memory's {@link Layout} at one entry.
 *
 * @param owner the object by which residency and the config's promises know the memory
 * @param rows null unless the layout is {@link Layout.Rows}
 * @param offHeap null unless the data is that of a direct buffer or of a native segment
 */
public record HostData(
    Memory memory, Object owner, @Nullable RowSnapshot rows, @Nullable OffHeap offHeap) {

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
      RowSnapshot rows = snapshot(memory, layout.path(), values);
      return new HostData(memory, rows.lengths(layout.path().length()), null, null);
    }
    AccessPath toRows = layout.path().prefix(layout.path().length() - 1);
    RowSnapshot rows = snapshot(memory, toRows, values);
    // The fields of an array's objects are separate memories, so the array cannot own them all.
    Object owner = toRows.hasFields() ? rows.leaves() : values.array(layout.root());
    return new HostData(memory, owner, rows, null);
  }

  private static HostData offHeap(
      Memory memory, EntryValues values, boolean bigEndian, boolean writes) {
    NativeSpan span = values.span(memory);
    boolean inRows = memory.extents().size() > 1;
    NativeView.Key key =
        new NativeView.Key(span.from(), span.to(), memory.element(), bigEndian, inRows);
    NativeView view = values.view(span, key, writes);
    return new HostData(memory, view.owner(), null, new OffHeap(span, view));
  }

  /**
   * An outer extent may have come from the snapshot of another path through the same objects. If a
   * thread replaced a row between the two, the kernel's indices would not fit this snapshot.
   */
  private static RowSnapshot snapshot(Memory memory, AccessPath path, EntryValues values) {
    RowSnapshot rows = values.rows(memory.root(), path);
    for (Expr extent : memory.extents()) {
      if (extent.nodeKind() instanceof NodeKind.Extent node
          && rows.extent(node.path().length()) != values.applyAsLong(extent)) {
        throw new Refused(
            Refusal.SHARED_ROWS, "another thread is replacing the rows of " + memory.name());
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
    return new HostData(memory, leaves, new RowSnapshot(leaves, AccessPath.ofRank(1)), null);
  }

  /** Whether the JVM would throw if another thread of the program accessed it. */
  public boolean isConfined() {
    return offHeap != null && offHeap.span().owner() != null;
  }

  /** Whether two of its indices name the same element. */
  public boolean overlapsItself() {
    return rows != null && rows.repeats();
  }

  public boolean overlaps(HostData other) {
    if (offHeap != null && other.offHeap != null) {
      return offHeap.span().mayOverlap(other.offHeap.span());
    }
    if (memory.element() != other.memory.element()) {
      return false;
    }
    if (rows == null) {
      return other.rows == null ? owner == other.owner : other.rows.holds(owner);
    }
    return other.rows == null ? rows.holds(other.owner) : rows.sharesRowsWith(other.rows);
  }
}
