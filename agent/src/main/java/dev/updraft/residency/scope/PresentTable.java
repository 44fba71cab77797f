package dev.updraft.residency.scope;

import dev.updraft.residency.HostArray;
import dev.updraft.section.IndexSet;
import dev.updraft.support.IdentityTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A set of mirrors, with the row that each of their arrays is. Every scope has one, and there is
 * one for the arrays that are kept under a promise. Changed only under the warehouse's lock.
 */
final class PresentTable {
  /** Receives a part of a section, in the indices of the mirror that has it. */
  @FunctionalInterface
  interface PartConsumer {
    void accept(MappedArray mapped, IndexSet indices);
  }

  private final MemoryManager memoryManager;
  private final IdentityTable<MappedRow> table = new IdentityTable<>();
  private @Nullable MappedArray first;
  private @Nullable MappedArray last;
  private int count;
  private long downloadNanos;

  PresentTable(MemoryManager memoryManager) {
    this.memoryManager = memoryManager;
  }

  void addDownloadNanos(long nanos) {
    downloadNanos += nanos;
  }

  /** The time that the host has spent on downloads from these mirrors. */
  long downloadNanos() {
    return downloadNanos;
  }

  boolean isEmpty() {
    return table.isEmpty();
  }

  @Nullable MappedRow find(@Nullable Object array) {
    return table.isEmpty() ? null : table.find(array);
  }

  List<MappedArray> mirrors() {
    List<MappedArray> all = new ArrayList<>(count);
    for (MappedArray mapped = first; mapped != null; mapped = mapped.next) {
      all.add(mapped);
    }
    return all;
  }

  /** The oldest mirror, from which {@link MappedArray#next} leads to the others. */
  @Nullable MappedArray first() {
    return first;
  }

  /** A mirror without rows. */
  MappedArray create(HostArray shape) {
    MappedArray mapped = new MappedArray(this, shape, memoryManager.historyOf(shape.owner()));
    mapped.previous = last;
    if (last == null) {
      first = mapped;
    } else {
      last.next = mapped;
    }
    last = mapped;
    count++;
    return mapped;
  }

  /** Prepares for so many rows more. */
  void expect(int rows) {
    table.expect(rows);
  }

  /** Puts an array that is not on this shelf into an empty place. */
  void map(Object array, MappedArray mapped, int position) {
    MappedRow row = new MappedRow(array, mapped, position, memoryManager.collectedRows());
    if (!mapped.isBlank() && mapped.isCurrentOnDevice(row.slot())) {
      mapped.forget(row.slot());
    }
    mapped.setRow(position, row);
    table.add(row);
  }

  /** Takes a row out of its mirror, with whatever the device has of it. */
  void unmap(MappedRow row) {
    row.mapped.forget(row.slot());
    remove(row);
  }

  void discard(List<MappedArray> ending, String site) {
    if (ending.size() == count) {
      table.clear();
    }
    ending.forEach(mapped -> discard(mapped, site));
  }

  /** Ends a mirror, with whatever the device has of it. */
  void discard(MappedArray mapped, String site) {
    memoryManager.release(mapped, site, false);
    remove(mapped);
  }

  /** Takes a mirror and its rows off this shelf, if they are on it. Allocates nothing. */
  void remove(MappedArray mapped) {
    mapped.uniform = IndexSet.EMPTY;
    for (MappedRow row : mapped.rows) {
      if (row != null) {
        remove(row);
        // Spares the collector the work of clearing and queueing it.
        row.clear();
      }
    }
    unlink(mapped);
    DataLifetime lifetime = mapped.lifetime;
    if (lifetime != null && lifetime.mapped == mapped) {
      lifetime.mapped = null;
    }
  }

  void collected(MappedRow row) {
    MappedArray mapped = row.mapped;
    if (row.isSeated()) {
      remove(row);
      if (mapped.rowCount == 0) {
        memoryManager.discard(mapped);
        discard(mapped, MemoryManager.COLLECTOR);
      }
    }
  }

  /** Visits the parts of a section whose rows are on this shelf, in as few calls as it can. */
  void forEachPart(HostArray array, IndexSet section, PartConsumer consumer) {
    long pitch = array.pitch();
    int end = isEmpty() ? 0 : array.endRow(section);
    for (int r = array.firstRow(section); r < end; ) {
      MappedRow row = find(array.row(r));
      int next = r + 1;
      if (row != null) {
        long length = Math.min(pitch, row.mapped.pitch);
        if (row.mapped.pitch == pitch) {
          next = endOfRun(array, r, end, row);
          length = (next - r) * pitch;
        }
        IndexSet part = section.within(r * pitch, r * pitch + length);
        if (!part.isEmpty()) {
          consumer.accept(row.mapped, part.shift(row.base - r * pitch));
        }
      }
      r = next;
    }
  }

  /** Where the rows from {@code start} on stop following one another as they do in the mirror. */
  private static int endOfRun(HostArray array, int start, int end, MappedRow first) {
    if (first.position == start && first.mapped.hasSeen(array, start, end)) {
      return end;
    }
    @Nullable MappedRow[] rows = first.mapped.rows;
    int next = start + 1;
    for (int at = first.position + 1; next < end && at < rows.length; at++, next++) {
      MappedRow row = rows[at];
      Object wanted = array.row(next);
      if (row == null ? wanted != null : wanted == null || !row.refersTo(wanted)) {
        break;
      }
    }
    return next;
  }

  private void unlink(MappedArray mapped) {
    MappedArray before = mapped.previous;
    MappedArray after = mapped.next;
    if (before == null && first != mapped) {
      return;
    }
    if (before == null) {
      first = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      last = before;
    } else {
      after.previous = before;
    }
    mapped.previous = null;
    mapped.next = null;
    count--;
  }

  private void remove(MappedRow row) {
    table.remove(row);
    row.mapped.setRow(row.position, null);
  }
}
