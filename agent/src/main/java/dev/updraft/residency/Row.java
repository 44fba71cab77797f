package dev.updraft.residency;

import dev.updraft.section.IndexSet;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/** The place of one primitive array in a {@link Mirror}. A flat array is its mirror's only row. */
final class Row extends IdentityTable.Entry {
  final Mirror mirror;
  final int position;

  /** The mirror's index of element 0. */
  final long base;

  /** How many of the array's first elements have an index in the mirror. */
  final int length;

  Row(Object array, Mirror mirror, int position, @Nullable ReferenceQueue<Object> graves) {
    super(array, graves);
    this.mirror = mirror;
    this.position = position;
    base = position * mirror.pitch;
    int own = Elements.length(array);
    length = (int) Math.min(own, mirror.pitch);
  }

  /** The mirror's indices of some elements. Those that it has none for are left out. */
  IndexSet indices(long from, long to) {
    return IndexSet.range(
        base + Math.min(length, Math.max(0, from)), base + Math.min(length, Math.max(0, to)));
  }

  /** The row's indices, and the unused ones up to the next row. */
  IndexSet slot() {
    return IndexSet.range(base, base + mirror.pitch);
  }

  /** Whether it still has its place. A guard finds a row before it takes the lock. */
  boolean isSeated() {
    return mirror.rows[position] == this;
  }

  @Override
  void collected() {
    mirror.shelf.collected(this);
  }
}
