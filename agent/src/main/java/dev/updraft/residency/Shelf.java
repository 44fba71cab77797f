package dev.updraft.residency;

import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A set of mirrors, with the row that each of their arrays is. Every scope has one, and there is
 * one for the arrays that are kept under a promise. Changed only under the warehouse's lock.
 */
final class Shelf {
  /** Receives a part of a section, in the indices of the mirror that has it. */
  @FunctionalInterface
  interface PartConsumer {
    void accept(Mirror mirror, IndexSet indices);
  }

  private final Warehouse warehouse;
  private final IdentityTable<Row> table = new IdentityTable<>();
  private @Nullable Mirror first;
  private @Nullable Mirror last;
  private int count;
  private long downloadNanos;

  Shelf(Warehouse warehouse) {
    this.warehouse = warehouse;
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

  @Nullable Row find(@Nullable Object array) {
    return table.isEmpty() ? null : table.find(array);
  }

  List<Mirror> mirrors() {
    List<Mirror> all = new ArrayList<>(count);
    for (Mirror mirror = first; mirror != null; mirror = mirror.next) {
      all.add(mirror);
    }
    return all;
  }

  /** The oldest mirror, from which {@link Mirror#next} leads to the others. */
  @Nullable Mirror first() {
    return first;
  }

  /** A mirror without rows. */
  Mirror create(HostArray shape) {
    Mirror mirror = new Mirror(this, shape, warehouse.biographyOf(shape.owner()));
    mirror.previous = last;
    if (last == null) {
      first = mirror;
    } else {
      last.next = mirror;
    }
    last = mirror;
    count++;
    return mirror;
  }

  /** Prepares for so many rows more. */
  void expect(int rows) {
    table.expect(rows);
  }

  /** Puts an array that is not on this shelf into an empty place. */
  void seat(Object array, Mirror mirror, int position) {
    Row row = new Row(array, mirror, position, warehouse.graves());
    if (!mirror.isBlank() && mirror.knows(row.slot())) {
      mirror.forget(row.slot());
    }
    mirror.setRow(position, row);
    table.add(row);
  }

  /** Takes a row out of its mirror, with whatever the device has of it. */
  void unseat(Row row) {
    row.mirror.forget(row.slot());
    remove(row);
  }

  void discard(List<Mirror> ending, String site) {
    if (ending.size() == count) {
      table.clear();
    }
    ending.forEach(mirror -> discard(mirror, site));
  }

  /** Ends a mirror, with whatever the device has of it. */
  void discard(Mirror mirror, String site) {
    warehouse.release(mirror, site, false);
    remove(mirror);
  }

  /** Takes a mirror and its rows off this shelf, if they are on it. Allocates nothing. */
  void remove(Mirror mirror) {
    mirror.uniform = IndexSet.EMPTY;
    for (Row row : mirror.rows) {
      if (row != null) {
        remove(row);
        // Spares the collector the work of clearing and queueing it.
        row.clear();
      }
    }
    unlink(mirror);
    Pledge pledge = mirror.pledge;
    if (pledge != null && pledge.mirror == mirror) {
      pledge.mirror = null;
    }
  }

  void collected(Row row) {
    Mirror mirror = row.mirror;
    if (row.isSeated()) {
      remove(row);
      if (mirror.rowCount == 0) {
        warehouse.bury(mirror);
        discard(mirror, Warehouse.COLLECTOR);
      }
    }
  }

  /** Visits the parts of a section whose rows are on this shelf, in as few calls as it can. */
  void forEachPart(HostArray array, IndexSet section, PartConsumer consumer) {
    long pitch = array.pitch();
    int end = isEmpty() ? 0 : array.endRow(section);
    for (int r = array.firstRow(section); r < end; ) {
      Row row = find(array.row(r));
      int next = r + 1;
      if (row != null) {
        long length = Math.min(pitch, row.mirror.pitch);
        if (row.mirror.pitch == pitch) {
          next = endOfRun(array, r, end, row);
          length = (next - r) * pitch;
        }
        IndexSet part = section.within(r * pitch, r * pitch + length);
        if (!part.isEmpty()) {
          consumer.accept(row.mirror, part.shift(row.base - r * pitch));
        }
      }
      r = next;
    }
  }

  /** Where the rows from {@code start} on stop following one another as they do in the mirror. */
  private static int endOfRun(HostArray array, int start, int end, Row first) {
    if (first.position == start && first.mirror.hasSeen(array, start, end)) {
      return end;
    }
    @Nullable Row[] rows = first.mirror.rows;
    int next = start + 1;
    for (int at = first.position + 1; next < end && at < rows.length; at++, next++) {
      Row row = rows[at];
      Object wanted = array.row(next);
      if (row == null ? wanted != null : wanted == null || !row.refersTo(wanted)) {
        break;
      }
    }
    return next;
  }

  private void unlink(Mirror mirror) {
    Mirror before = mirror.previous;
    Mirror after = mirror.next;
    if (before == null && first != mirror) {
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
    mirror.previous = null;
    mirror.next = null;
    count--;
  }

  private void remove(Row row) {
    table.remove(row);
    row.mirror.setRow(row.position, null);
  }
}
