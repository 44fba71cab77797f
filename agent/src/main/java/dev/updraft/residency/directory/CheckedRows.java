package dev.updraft.residency.directory;

import dev.updraft.residency.HostArray;
import java.lang.ref.WeakReference;

/**
 * A range of the rows of one snapshot that was found in its place in an entry, so that later
 * launches need not check each row. It does not keep the snapshot, and so the rows, alive.
 */
final class CheckedRows extends WeakReference<Object> {
  private final int from;
  private final int to;

  CheckedRows(HostArray array, int from, int to) {
    super(array.snapshot());
    this.from = from;
    this.to = to;
  }

  boolean covers(HostArray array, int first, int end) {
    return refersTo(array.snapshot()) && from <= first && end <= to;
  }
}
