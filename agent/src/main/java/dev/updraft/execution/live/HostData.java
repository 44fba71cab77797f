package dev.updraft.execution.live;

import dev.updraft.ir.Expr;
import dev.updraft.ir.Memory;
import dev.updraft.residency.HostArray;
import java.nio.Buffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a memory is on the host at one entry.
 *
 * @param owner the outermost array
 * @param rows null for a flat array
 * @param span null but for a direct buffer
 */
public record HostData(
    Memory memory, Object owner, @Nullable RowSnapshot rows, @Nullable NativeSpan span) {

  /** For a memory that is the program's or a table of lengths. */
  public static HostData of(Memory memory, EntryValues values) {
    int depth = memory.extents().size();
    if (memory.storage() == Memory.Storage.LENGTHS) {
      return new HostData(memory, values.rows(memory.root()).lengths(depth), null, null);
    }
    Expr root = memory.root();
    return new HostData(
        memory,
        values.array(root),
        depth == 1 ? null : values.rows(root),
        memory.isDirect() ? values.span(memory) : null);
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
    return new HostData(memory, leaves, new RowSnapshot(leaves), null);
  }

  /** Whether an element lies at two places of it. */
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
