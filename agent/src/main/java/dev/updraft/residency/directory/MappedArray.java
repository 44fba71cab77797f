package dev.updraft.residency.directory;

import dev.updraft.ir.Element;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.HostElements;
import dev.updraft.residency.NativeView;
import dev.updraft.residency.Notation;
import dev.updraft.residency.Promise;
import dev.updraft.residency.memory.DeviceStorage;
import dev.updraft.section.IndexSet;
import dev.updraft.support.IdentityTable;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The directory's entry for one flat array or one set of rows: its device memory, and where each
 * element is current.
 *
 * <p>Each entry has its own lock, which a thread holds while it changes the entry or moves its
 * data. Only threads that use the same array therefore wait for each other. To rule out deadlock, a
 * thread that holds one entry only {@linkplain #tryLock tries} to lock another, unless its launch
 * runs alone.
 */
public final class MappedArray {
  /** The place of one primitive array in an entry. A flat array is the only row of its entry. */
  public static class Row extends IdentityTable.Entry {
    private final MappedArray mapped;
    private final int position;
    private final long base;
    private final int length;

    Row(
        Object array,
        MappedArray mapped,
        int position,
        @Nullable ReferenceQueue<Object> collected) {
      super(array, collected);
      this.mapped = mapped;
      this.position = position;
      base = position * mapped.pitch;
      length = (int) Math.min(HostElements.length(array), mapped.pitch);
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
      return IndexSet.range(base, base + mapped.pitch);
    }

    /** Whether it still has its place, which may change until the caller has locked the entry. */
    public final boolean isMapped() {
      return mapped.rows[position] == this;
    }

    /** Gives up the row's place. The caller holds the entry's lock. */
    @Override
    public void collected() {
      mapped.setRow(position, null);
    }
  }

  private final Element element;
  private final long pitch;
  private final boolean isMatrix;
  private final @Nullable Row[] rows;
  private final TransferHistory history;
  private final @Nullable DataLifetime lifetime;
  private final Validity validity = new Validity();

  /** Rows are held weakly, and nothing else holds a view once its launch has ended. */
  private final @Nullable NativeView view;

  private final ArrayLock lock = new ArrayLock();
  private final AtomicLong downloadNanos;
  private volatile DeviceStorage storage = DeviceStorage.NONE;
  private volatile boolean copiesOutdated;
  private volatile boolean removed;
  private String name = "an array";
  private Notation notation;
  private boolean confined;
  private boolean pinned;
  private @Nullable Prefetcher prefetcher;
  private @Nullable String writer;
  private int rowCount;

  /**
   * The entries of a table are linked, so that they can be walked without an iterator or a lock.
   */
  private volatile @Nullable MappedArray next;

  private @Nullable MappedArray previous;
  private @Nullable CheckedRows seen;

  MappedArray(
      HostArray shape,
      TransferHistory history,
      @Nullable DataLifetime lifetime,
      AtomicLong downloadNanos) {
    this.history = history;
    this.lifetime = lifetime;
    this.downloadNanos = downloadNanos;
    view = shape.view();
    element = shape.element();
    pitch = shape.pitch();
    notation = shape.notation();
    isMatrix = shape.isRows();
    rows = new Row[shape.rowCount()];
  }

  /**
   * Makes an entry for the rows that a section reaches. It is in no table, so no guard can find it.
   */
  public static MappedArray temporary(HostArray array, IndexSet section, TransferHistory history) {
    MappedArray mapped = new MappedArray(array, history, null, new AtomicLong());
    for (int r = array.firstRow(section), end = array.endRow(section); r < end; r++) {
      Object row = array.row(r);
      if (row != null) {
        mapped.setRow(r, new Row(row, mapped, r, null));
      }
    }
    return mapped;
  }

  public void lock() {
    locked(lock.lock());
  }

  public boolean tryLock() {
    return locked(lock.tryLock());
  }

  public void unlock() {
    lock.unlock();
  }

  public boolean isLockedByCurrentThread() {
    return lock.isHeldByCurrentThread();
  }

  public void withLock(Runnable action) {
    lock();
    try {
      action.run();
    } finally {
      unlock();
    }
  }

  /** Makes the next thread that locks the entry forget the device's copies. This never waits. */
  public void outdateCopies() {
    copiesOutdated = true;
    if (tryLock()) {
      unlock();
    }
  }

  private boolean locked(int depth) {
    if (depth == 1 && copiesOutdated) {
      copiesOutdated = false;
      validity.forgetCopies();
    }
    return depth > 0;
  }

  public Validity validity() {
    return validity;
  }

  /** The off-heap memory that it shows, if any. */
  public @Nullable NativeView view() {
    return view;
  }

  public TransferHistory history() {
    return history;
  }

  /** The promises that keep it on the device, or null if it belongs to one scope. */
  public @Nullable DataLifetime lifetime() {
    return lifetime;
  }

  /** Whether it is promised never to change, so that no access of the host concerns it. */
  public boolean isConstant() {
    return lifetime != null && lifetime.lasting() == Promise.CONSTANT;
  }

  public Element element() {
    return element;
  }

  public long pitch() {
    return pitch;
  }

  public long length() {
    return rows.length * pitch;
  }

  public IndexSet all() {
    return IndexSet.range(0, length());
  }

  public boolean hasShapeOf(HostArray array) {
    return pitch == array.pitch() && rows.length == array.rowCount() && element == array.element();
  }

  /** The name under which a loop last used it. */
  public String name() {
    return name;
  }

  public Notation notation() {
    return notation;
  }

  public String describe(IndexSet section) {
    return notation.section(name, section);
  }

  public DeviceStorage storage() {
    return storage;
  }

  /** Takes new memory, into which the caller has copied all that is current on the device. */
  public void moveTo(DeviceStorage larger) {
    storage = larger;
  }

  /** Gives up the device memory with all that is in it, and returns it for the caller to free. */
  public DeviceStorage releaseStorage() {
    DeviceStorage old = storage;
    validity.released();
    storage = DeviceStorage.NONE;
    return old;
  }

  /**
   * Protects the entry from eviction by the launch that has locked it, and takes the loop's name
   * for it.
   */
  public void pin(ArrayUse use) {
    pinned = true;
    if (isMatrix == use.array().isRows()) {
      name = use.name();
      notation = use.array().notation();
    }
  }

  public void unpin() {
    pinned = false;
  }

  public boolean isPinned() {
    return pinned;
  }

  /** Whether only the guarded code of its scope can reach it. */
  public boolean isConfined() {
    return confined;
  }

  public void confine() {
    confined = true;
  }

  public void expose() {
    confined = false;
  }

  /** Most arrays never have a miss, so it is made at the first. */
  public Prefetcher prefetcher(Set<String> greedySites) {
    if (prefetcher == null) {
      prefetcher = new Prefetcher(length(), element().bytes(), greedySites);
    }
    return prefetcher;
  }

  /**
   * Notes a launch that used the entry. {@code after} is null if it wrote nothing. Allocates
   * nothing.
   */
  public void launched(Validity.@Nullable AfterLaunch after) {
    if (prefetcher != null) {
      prefetcher.launched();
    }
    if (after != null) {
      validity.commit(after);
    }
  }

  /** Records the site whose results are on the device and unread, and returns the one before it. */
  public @Nullable String replaceWriter(@Nullable String site) {
    String old = writer;
    writer = site;
    return old;
  }

  /** Charges the time of a download to the table that holds the entry. */
  public void addDownloadNanos(long nanos) {
    downloadNanos.addAndGet(nanos);
  }

  /** The number of places for rows. */
  public int positions() {
    return rows.length;
  }

  public @Nullable Row row(int position) {
    return rows[position];
  }

  public boolean hasRows() {
    return rowCount > 0;
  }

  /** Whether an array's row is null, or is mapped at the same position here. */
  public boolean hasInPlace(HostArray array, int position) {
    Object wanted = array.row(position);
    Row row = rows[position];
    return wanted == null || (row != null && row.refersTo(wanted));
  }

  /** Whether {@link #see} was told of these rows, and no row has moved since. */
  public boolean hasSeen(HostArray array, int from, int to) {
    CheckedRows known = seen;
    return known != null && known.covers(array, from, to);
  }

  /** Notes that a range of an array's rows is in place. */
  public void see(HostArray array, int from, int to) {
    seen = new CheckedRows(array, from, to);
  }

  void setRow(int position, @Nullable Row row) {
    if (rows[position] != null) {
      validity.endJournal();
    }
    rowCount += (row == null ? 0 : 1) - (rows[position] == null ? 0 : 1);
    rows[position] = row;
    seen = null;
  }

  /** Whether it has been taken out of its table, which is final. */
  public boolean isRemoved() {
    return removed;
  }

  /** The next newer entry of its table. A removed entry still leads on, for walks in progress. */
  public @Nullable MappedArray next() {
    return next;
  }

  void linkAfter(MappedArray last) {
    previous = last;
    last.next = this;
  }

  /** Takes it out of its table's list, and returns the entry before it. */
  @Nullable MappedArray unlink() {
    MappedArray before = previous;
    MappedArray after = next;
    if (before != null) {
      before.next = after;
    }
    if (after != null) {
      after.previous = before;
    }
    previous = null;
    removed = true;
    return before;
  }
}
