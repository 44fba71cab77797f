package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.ir.Element;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.Notation;
import dev.updraft.section.IndexSet;
import java.lang.ref.WeakReference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the device knows of one flat array or one set of rows, element by element.
 *
 * <p>It changes only under the {@link MemoryManager}'s lock. Guards read its sets without the lock,
 * which is sound because an element leaves {@link #dirty} or {@link #marked} only after its value
 * has reached the host.
 */
final class MappedArray {
  private static final int MOST_SPARE_PIECES = 192;

  final PresentTable presentTable;
  final Element element;
  final long pitch;
  final boolean isMatrix;
  final @Nullable MappedRow[] rows;
  final TransferHistory history;

  /** Current on the device. */
  volatile IndexSet valid = IndexSet.EMPTY;

  /** Current only on the device. A part of {@link #valid}. */
  volatile IndexSet dirty = IndexSet.EMPTY;

  /** Current only on the device where the mask is set, and else on the host. Never dirty. */
  volatile IndexSet marked = IndexSet.EMPTY;

  /** Known to hold {@link #uniformBits} on the host, so that the device can make its own copy. */
  volatile IndexSet uniform = IndexSet.EMPTY;

  long uniformBits;

  /** Counts uploads, so that a thread can tell whether one overtook its stores. */
  volatile int uploads;

  /** The indices that have device memory. */
  IndexSet window = IndexSet.EMPTY;

  BufferPool.@Nullable Block data;
  BufferPool.@Nullable Block mask;

  /** The name under which a loop last used it. */
  String name = "an array";

  Notation notation;

  @Nullable DataLifetime lifetime;

  /** Only guarded code of its scope can reach it. */
  boolean confined;

  /** The launch in progress needs it. */
  boolean pinned;

  /** The host's accesses to single elements that had to change something since the last launch. */
  int misses;

  /** The greatest complexity of a launch's own sections. */
  long richest;

  /** The site that wrote it last, until it is known where the results went. */
  @Nullable String writer;

  int rowCount;

  /** Its neighbours on its shelf, which can thus be walked without an iterator. */
  @Nullable MappedArray next;

  @Nullable MappedArray previous;

  /** See {@link FullHeapEviction#end}. */
  @Nullable MappedArray nextEnded;

  /** Why what it owes the host is no longer on the device, or null. */
  @Nullable String poison;

  private @Nullable WeakReference<Object> seenSnapshot;
  private int seenFrom;
  private int seenTo;

  MappedArray(PresentTable presentTable, HostArray shape, TransferHistory history) {
    this.presentTable = presentTable;
    this.history = history;
    element = shape.element();
    pitch = shape.pitch();
    notation = shape.notation();
    isMatrix = shape.isRows();
    rows = new MappedRow[shape.rowCount()];
  }

  long length() {
    return rows.length * pitch;
  }

  IndexSet all() {
    return IndexSet.range(0, length());
  }

  boolean hasShapeOf(HostArray array) {
    return pitch == array.pitch() && rows.length == array.rowCount() && element == array.element();
  }

  /** Whether the host may lack some element. */
  boolean isStaleOnHost() {
    return !dirty.isEmpty() || !marked.isEmpty();
  }

  boolean isStaleOnHost(long index) {
    return dirty.contains(index) || marked.contains(index);
  }

  boolean isStaleOnHost(IndexSet section) {
    return dirty.intersects(section) || marked.intersects(section);
  }

  /** The part of a section that the host may lack. */
  IndexSet staleOnHost(IndexSet section) {
    return dirty.intersect(section).union(marked.intersect(section));
  }

  /** Whether it knows nothing at all. */
  boolean isBlank() {
    return valid.isEmpty() && marked.isEmpty() && uniform.isEmpty();
  }

  /** Whether a store by the host would make any of its knowledge wrong. */
  boolean isCurrentOnDevice(long index) {
    return valid.contains(index) || marked.contains(index) || uniform.contains(index);
  }

  boolean isCurrentOnDevice(IndexSet section) {
    return valid.intersects(section) || marked.intersects(section) || uniform.intersects(section);
  }

  /** Whether launches and guards have cut its sets into many more pieces than any loop has. */
  boolean isFragmented() {
    long pieces = (long) valid.complexity() + dirty.complexity() + marked.complexity();
    return pieces + uniform.complexity() > MOST_SPARE_PIECES + 8 * richest;
  }

  /** Takes the host's values as the current ones, whatever the device has. */
  void forget(IndexSet section) {
    // An error on the way must not leave an element forgotten that the host then never stores.
    IndexSet stillDirty = dirty.subtract(section);
    IndexSet stillMarked = marked.subtract(section);
    IndexSet stillValid = valid.subtract(section);
    uniform = uniform.subtract(section);
    dirty = stillDirty;
    marked = stillMarked;
    valid = stillValid;
  }

  /** Keeps only what the host lacks. */
  void forgetCopies() {
    valid = dirty;
    uniform = IndexSet.EMPTY;
  }

  /** Whether {@link #see} was told of these rows, and no row has moved since. */
  boolean hasSeen(HostArray array, int from, int to) {
    WeakReference<Object> seen = seenSnapshot;
    return seen != null && seen.refersTo(array.snapshot()) && seenFrom <= from && to <= seenTo;
  }

  /** Notes that a range of an array's rows are in their places here. */
  void see(HostArray array, int from, int to) {
    seenSnapshot = new WeakReference<>(array.snapshot());
    seenFrom = from;
    seenTo = to;
  }

  void setRow(int position, @Nullable MappedRow row) {
    rowCount += (row == null ? 0 : 1) - (rows[position] == null ? 0 : 1);
    rows[position] = row;
    seenSnapshot = null;
  }

  /** The buffer of a mirror that has a window. */
  Device.Buffer buffer() {
    return Objects.requireNonNull(data).buffer();
  }

  /** The mask of a mirror that has marked elements. */
  Device.Buffer maskBuffer() {
    return Objects.requireNonNull(mask).buffer();
  }

  String describe(IndexSet section) {
    return notation.section(name, section);
  }
}
