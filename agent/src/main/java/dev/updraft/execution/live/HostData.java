package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.residency.HostArray;
import java.nio.Buffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The host's side of a memory's {@link Layout} at one entry.
 *
 * @param owner the object by which residency and the config's promises know the memory
 * @param rows null unless the layout is {@link Layout.Rows}
 * @param span null unless the layout is {@link Layout.DirectBuffer}
 */
public record HostData(
    Memory memory, Object owner, @Nullable RowSnapshot rows, @Nullable NativeSpan span) {

  /** Finds the data of a memory that is not temporary. Throws {@link Refused} if it cannot. */
  public static HostData of(Memory memory, EntryValues values) {
    Layout layout = memory.layout();
    if (layout instanceof Layout.FlatArray) {
      return new HostData(memory, values.array(layout.root()), null, null);
    } else if (layout instanceof Layout.DirectBuffer direct) {
      return new HostData(memory, values.array(layout.root()), null, values.span(direct));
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
    if (owner instanceof Buffer buffer) {
      return HostArray.direct(buffer);
    }
    return rows == null
        ? HostArray.flat(owner)
        : HostArray.nested(owner, rows.leaves(), rows.pitches(), memory.element());
  }

  /** The same memory in other arrays of the same shape. */
  public HostData standIn(HostArray other) {
    if (other.owner() == owner || rows == null) {
      return new HostData(memory, other.owner(), rows, span);
    }
    @Nullable Object[] leaves = rows.leaves().clone();
    Arrays.setAll(leaves, other::row);
    return new HostData(memory, leaves, new RowSnapshot(leaves, AccessPath.ofRank(1)), null);
  }

  /** Whether two of its indices name the same element. */
  public boolean overlapsItself() {
    return rows != null && rows.repeats();
  }

  public boolean overlaps(HostData other) {
    if (span != null && other.span != null) {
      return span.mayOverlap(other.span);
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
