package dev.updraft.residency.scope;

import dev.updraft.residency.Promise;
import dev.updraft.support.IdentityTable;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/** The promises under which one array stays on the device beyond regions. */
final class DataLifetime extends IdentityTable.Entry {
  /** The strongest promise that has no end. */
  volatile @Nullable Promise lasting;

  /** The declared enters that no exit has matched yet. */
  int enters;

  @Nullable MappedArray mapped;

  private final IdentityTable<DataLifetime> table;

  DataLifetime(Object array, IdentityTable<DataLifetime> table, ReferenceQueue<Object> graves) {
    super(array, graves);
    this.table = table;
  }

  boolean covers(Promise promise) {
    Promise strongest = lasting;
    return strongest != null && strongest.compareTo(promise) >= 0;
  }

  /** Whether unguarded code may read the array. */
  boolean isReadFreely() {
    return enters == 0 && !covers(Promise.DATA);
  }

  @Override
  public void collected() {
    // A row can outlive the array of rows, so the mirror stays until its rows are gone.
    table.remove(this);
  }
}
