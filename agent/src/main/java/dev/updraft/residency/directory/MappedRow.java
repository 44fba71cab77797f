package dev.updraft.residency.directory;

import dev.updraft.residency.HostElements;
import dev.updraft.section.IndexSet;
import dev.updraft.support.IdentityTable;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/** The place of one primitive array in an entry. A flat array is the only row of its entry. */
public class MappedRow extends IdentityTable.Entry {
  private final MappedArray mapped;
  private final int position;
  private final long base;
  private final int length;

  MappedRow(
      Object array, MappedArray mapped, int position, @Nullable ReferenceQueue<Object> collected) {
    super(array, collected);
    this.mapped = mapped;
    this.position = position;
    base = position * mapped.pitch();
    length = (int) Math.min(HostElements.length(array), mapped.pitch());
  }

  public final MappedArray mapped() {
    return mapped;
  }

  public final int position() {
    return position;
  }

  /** The entry's index of element 0. */
  public final long base() {
    return base;
  }

  /** How many of the array's first elements have an index in the entry. */
  public final int length() {
    return length;
  }

  /** The entry's indices of some elements. Those that it has no index for are left out. */
  public final IndexSet indices(long from, long to) {
    return IndexSet.range(
        base + Math.min(length, Math.max(0, from)), base + Math.min(length, Math.max(0, to)));
  }

  /** The row's indices, and the unused ones up to the next row. */
  public final IndexSet slot() {
    return IndexSet.range(base, base + mapped.pitch());
  }

  /** Whether it still has its place, which may change until the caller has locked the entry. */
  public final boolean isMapped() {
    return mapped.row(position) == this;
  }

  /** Gives up the row's place. The caller holds the entry's lock. */
  @Override
  public void collected() {
    mapped.setRow(position, null);
  }
}
