package dev.updraft.residency.directory;

import dev.updraft.residency.HostArray;
import dev.updraft.section.IndexSet;
import dev.updraft.support.IdentityTable;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Finds the entry that holds a Java array. Every scope has a table of its own, and one shared table
 * holds the arrays that a promise keeps. Lookups take no lock. A change takes the table's monitor,
 * and its caller holds the lock of the entry concerned.
 */
public final class PresentTable {
  /** Receives a part of a section, in the indices of the entry that has it. */
  @FunctionalInterface
  public interface PartConsumer {
    void accept(MappedArray mapped, IndexSet indices);
  }

  private final class ListedRow extends MappedArray.Row {
    ListedRow(Object array, MappedArray mapped, int position) {
      super(array, mapped, position, collected);
    }

    @Override
    public void collected() {
      removeCollected(this);
    }
  }

  private final ReferenceQueue<Object> collected;
  private final IdentityTable<MappedArray.Row> index = new IdentityTable<>();
  private final AtomicLong downloadNanos = new AtomicLong();
  private @Nullable Map<DataLifetime, MappedArray> byLifetime;
  private volatile @Nullable MappedArray first;
  private @Nullable MappedArray last;
  private int count;

  PresentTable(ReferenceQueue<Object> collected) {
    this.collected = collected;
  }

  /** The time that the host has spent on downloads from these entries. */
  public long downloadNanos() {
    return downloadNanos.get();
  }

  public boolean isEmpty() {
    return index.isEmpty();
  }

  public MappedArray.@Nullable Row find(@Nullable Object array) {
    return index.isEmpty() ? null : index.find(array);
  }

  /** The entry that a lifetime keeps on the device. */
  public synchronized @Nullable MappedArray keptBy(DataLifetime lifetime) {
    return byLifetime == null ? null : byLifetime.get(lifetime);
  }

  public synchronized List<MappedArray> entries() {
    List<MappedArray> all = new ArrayList<>(count);
    for (MappedArray mapped = first; mapped != null; mapped = mapped.next()) {
      all.add(mapped);
    }
    return all;
  }

  /** The oldest entry, from which {@link MappedArray#next} leads to the others. */
  public @Nullable MappedArray first() {
    return first;
  }

  /**
   * Makes an entry without rows for {@link #add}, so that it can be locked before others see it.
   */
  public MappedArray newEntry(
      HostArray shape, TransferHistory history, @Nullable DataLifetime lifetime) {
    return new MappedArray(shape, history, lifetime, downloadNanos);
  }

  /**
   * Returns false if another thread has meanwhile ended the entry's lifetime or given it an entry.
   */
  public synchronized boolean add(MappedArray mapped) {
    DataLifetime lifetime = mapped.lifetime();
    if (lifetime != null) {
      byLifetime = byLifetime == null ? new IdentityHashMap<>() : byLifetime;
      if (lifetime.hasEnded() || byLifetime.putIfAbsent(lifetime, mapped) != null) {
        return false;
      }
    }
    if (last == null) {
      first = mapped;
    } else {
      mapped.linkAfter(last);
    }
    last = mapped;
    count++;
    return true;
  }

  /** Makes room for so many more rows. */
  public synchronized void expect(int rows) {
    index.expect(rows);
  }

  /**
   * Maps a range of an array's rows to the same positions of an entry. It stops at a row that this
   * or the other table has elsewhere, or whose position is taken, and returns where it stopped.
   */
  public synchronized int mapRows(
      MappedArray mapped, HostArray array, int from, int to, PresentTable other) {
    Validity validity = mapped.validity();
    for (int r = from; r < to; r++) {
      if (mapped.hasInPlace(array, r)) {
        continue;
      }
      Object wanted = Objects.requireNonNull(array.row(r));
      if (mapped.row(r) != null || find(wanted) != null || other.find(wanted) != null) {
        return r;
      }
      MappedArray.Row row = new ListedRow(wanted, mapped, r);
      if (!validity.isEmpty() && validity.isCurrentOnDevice(row.slot())) {
        validity.forget(row.slot());
      }
      mapped.setRow(r, row);
      index.add(row);
      // The proof that an array is confined was about the rows that it was allocated with.
      mapped.expose();
    }
    return to;
  }

  /** Takes a row out of its entry, and forgets what the device has of it. */
  public synchronized void unmap(MappedArray.Row row) {
    row.mapped().validity().forget(row.slot());
    removeRow(row);
  }

  /**
   * Announces that some entries are about to be removed. If they are all, their rows go at once.
   */
  public synchronized void prepareToRemove(List<MappedArray> entries) {
    int listed = 0;
    for (MappedArray mapped : entries) {
      listed += mapped.isRemoved() ? 0 : 1;
    }
    if (listed == count) {
      index.clear();
    }
  }

  /** Takes an entry and its rows out of the table, unless that has been done. Allocates nothing. */
  public synchronized void remove(MappedArray mapped) {
    if (mapped.isRemoved()) {
      return;
    }
    mapped.validity().forgetUniform();
    for (int position = 0; position < mapped.positions(); position++) {
      MappedArray.Row row = mapped.row(position);
      if (row != null) {
        removeRow(row);
        // This spares the collector the work of clearing and queueing the reference.
        row.clear();
      }
    }
    MappedArray before = mapped.unlink();
    first = first == mapped ? mapped.next() : first;
    last = last == mapped ? before : last;
    count--;
    if (byLifetime != null) {
      byLifetime.remove(mapped.lifetime());
    }
  }

  /** Visits the parts of a section whose rows are in this table, in as few calls as it can. */
  public void forEachPart(HostArray array, IndexSet section, PartConsumer consumer) {
    long pitch = array.pitch();
    int end = isEmpty() ? 0 : array.endRow(section);
    for (int r = array.firstRow(section); r < end; ) {
      MappedArray.Row row = find(array.row(r));
      int next = r + 1;
      if (row != null) {
        long length = Math.min(pitch, row.mapped().pitch());
        if (row.mapped().pitch() == pitch) {
          next = endOfRun(array, r, end, row);
          length = (next - r) * pitch;
        }
        IndexSet part = section.within(r * pitch, r * pitch + length);
        if (!part.isEmpty()) {
          consumer.accept(row.mapped(), part.shift(row.base() - r * pitch));
        }
      }
      r = next;
    }
  }

  /** Where the rows from {@code start} on stop following one another as they do in the entry. */
  private static int endOfRun(HostArray array, int start, int end, MappedArray.Row first) {
    MappedArray mapped = first.mapped();
    if (first.position() == start && mapped.hasSeen(array, start, end)) {
      return end;
    }
    int next = start + 1;
    for (int at = first.position() + 1; next < end && at < mapped.positions(); at++, next++) {
      MappedArray.Row row = mapped.row(at);
      Object wanted = array.row(next);
      if (row == null ? wanted != null : wanted == null || !row.refersTo(wanted)) {
        break;
      }
    }
    return next;
  }

  private synchronized void removeCollected(MappedArray.Row row) {
    if (row.isMapped()) {
      removeRow(row);
      if (!row.mapped().hasRows()) {
        remove(row.mapped());
      }
    }
  }

  private void removeRow(MappedArray.Row row) {
    index.remove(row);
    row.mapped().setRow(row.position(), null);
  }
}
