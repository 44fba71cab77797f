package dev.updraft.residency.scope;

import dev.updraft.residency.HostElements;
import dev.updraft.section.IndexSet;
import dev.updraft.support.IdentityTable;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/**
 * The place of one primitive array in a {@link MappedArray}. A flat array is its mirror's only row.
 */
final class MappedRow extends IdentityTable.Entry {
  final MappedArray mapped;
  final int position;

  /** The mirror's index of element 0. */
  final long base;

  /** How many of the array's first elements have an index in the mirror. */
  final int length;

  MappedRow(
      Object array, MappedArray mapped, int position, @Nullable ReferenceQueue<Object> graves) {
    super(array, graves);
    this.mapped = mapped;
    this.position = position;
    base = position * mapped.pitch;
    int own = HostElements.length(array);
    length = (int) Math.min(own, mapped.pitch);
  }

  /** The mirror's indices of some elements. Those that it has none for are left out. */
  IndexSet indices(long from, long to) {
    return IndexSet.range(
        base + Math.min(length, Math.max(0, from)), base + Math.min(length, Math.max(0, to)));
  }

  /** The row's indices, and the unused ones up to the next row. */
  IndexSet slot() {
    return IndexSet.range(base, base + mapped.pitch);
  }

  /** Whether it still has its place. A guard finds a row before it takes the lock. */
  boolean isSeated() {
    return mapped.rows[position] == this;
  }

  @Override
  public void collected() {
    mapped.presentTable.collected(this);
  }
}
