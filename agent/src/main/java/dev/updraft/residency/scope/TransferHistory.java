package dev.updraft.residency.scope;

import dev.updraft.support.IdentityTable;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/** What the log says about an array from one stay on the device to the next. */
final class TransferHistory extends IdentityTable.Entry {
  /** The same for as long as it is the same array. */
  final long id;

  private final IdentityTable<TransferHistory> table;
  private @Nullable String site;
  private String event = "";

  TransferHistory(
      Object array,
      long id,
      IdentityTable<TransferHistory> table,
      @Nullable ReferenceQueue<Object> graves) {
    super(array, graves);
    this.id = id;
    this.table = table;
  }

  /** Notes why the device has lost its copy of some elements. */
  void lostCopy(String site, String event) {
    this.site = site;
    this.event = event;
  }

  String whyUpload() {
    return site == null
        ? "the loop reads it, and it is not on the device yet"
        : "at " + site + " " + event;
  }

  @Override
  public void collected() {
    table.remove(this);
  }
}
