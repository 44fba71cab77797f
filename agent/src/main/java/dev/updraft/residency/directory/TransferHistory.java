package dev.updraft.residency.directory;

import dev.updraft.support.IdentityTable;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/** What the log says about an array from one stay on the device to the next. */
public final class TransferHistory extends IdentityTable.Entry {
  private final long id;
  private final @Nullable IdentityTable<TransferHistory> table;
  private @Nullable String site;
  private String event = "";

  TransferHistory(
      Object array,
      long id,
      @Nullable IdentityTable<TransferHistory> table,
      @Nullable ReferenceQueue<Object> collected) {
    super(array, collected);
    this.id = id;
    this.table = table;
  }

  /** Makes a history that no later entry of the array will find, for use without a log. */
  public static TransferHistory unlisted(Object array) {
    return new TransferHistory(array, 0, null, null);
  }

  /** The array's number in the log. */
  public long id() {
    return id;
  }

  /** Notes why the device has lost its copy of some elements. */
  public void lostCopy(String site, String event) {
    this.site = site;
    this.event = event;
  }

  public String whyUpload() {
    return site == null
        ? "the loop reads it, and it is not on the device yet"
        : "at " + site + " " + event;
  }

  @Override
  public void collected() {
    if (table != null) {
      synchronized (table) {
        table.remove(this);
      }
    }
  }
}
