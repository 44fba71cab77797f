package dev.updraft.residency.scope;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.Promise;
import dev.updraft.section.IndexSet;
import java.lang.reflect.Array;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One activation of a region, on one thread: what its guards call.
 *
 * <p>Guards take any value that the guarded instruction could meet, and leave it to that
 * instruction to throw. They work while the heap is full, and throw only a {@link DeviceLostError},
 * or a {@code StackOverflowError} after which they can be called again. A method that takes a whole
 * array also takes an array of arrays, and then means all its rows.
 */
public final class Scope implements AutoCloseable {
  /** A constant is made as its class loads, whereas a literal would need heap at its first use. */
  private static final String INITIALISER = "a class initialiser may have written it";

  private static final String LEFT =
      "the region ended; mark its caller, or list the array under resident or data, to keep it";

  final VisibleArrays visibleArrays;

  private final Residency residency;
  private final MemoryManager memoryManager;
  private final boolean isRegion;
  private final HostAccesses accesses;
  private @Nullable DeclaredRanges declarations;
  private @Nullable String lastLaunch;
  private long launches;

  /** Whether kernels that this scope has launched may still be queued. */
  private boolean queued;

  private long acquired;

  Scope(Residency residency, boolean isRegion) {
    this.residency = residency;
    this.isRegion = isRegion;
    memoryManager = residency.memoryManager;
    visibleArrays = new VisibleArrays(memoryManager);
    accesses = new HostAccesses(memoryManager, visibleArrays);
  }

  /** Whether guards have nothing to do until the next launch or birth. */
  boolean isIdle() {
    return visibleArrays.isEmpty();
  }

  /** Whether guards have nothing to do, in code that no promised array concerns. */
  public boolean ownsNothing() {
    return !queued && !visibleArrays.ownsAny() && !visibleArrays.isExposed();
  }

  /** As {@link #touchAll} for stores, but leaves alone the arrays that a promise keeps. */
  public void touchOwn(String site) {
    if (visibleArrays.ownsAny()) {
      prepare(HostAccess.WRITE_OWN, null, site);
    }
  }

  /** The site of this scope's last launch. */
  public @Nullable String lastLaunch() {
    return lastLaunch;
  }

  /** Changes whenever what a guard has settled may have to be settled again. */
  public long launches() {
    return launches;
  }

  /** Whether guards on an array may have something to do. */
  public boolean holds(@Nullable Object array) {
    if (!visibleArrays.mayHave(array) || !memoryManager.headroom.hasRoom()) {
      return visibleArrays.mayHave(array);
    }
    boolean[] found = {false};
    visibleArrays.forEachPart(array, (mapped, part) -> found[0] |= mapped.isCurrentOnDevice(part));
    return found[0];
  }

  /** Roughly what {@link #touchAll} would make the device give up. */
  public long heldBytes() {
    if (isIdle()) {
      return 0;
    }
    synchronized (memoryManager) {
      return visibleArrays.heldBytes();
    }
  }

  public void read(@Nullable Object array, int index, String site) {
    for (MappedRow row = visibleArrays.find(array);
        row != null;
        row = visibleArrays.twinOf(row, array)) {
      if (ScopeGuards.concernsRead(row, index)) {
        accesses.prepare(HostAccess.READ_ELEMENT, row, index, site, site);
      }
    }
  }

  /** Before a store that is sure to happen if the index is within the array. */
  public void write(@Nullable Object array, int index, String site) {
    for (MappedRow row = visibleArrays.find(array);
        row != null;
        row = visibleArrays.twinOf(row, array)) {
      if (guards().concernsWrite(row, index)) {
        accesses.prepare(HostAccess.WRITE_ELEMENT, row, index, site, site);
      }
    }
  }

  void readRange(@Nullable Object array, long from, long to, String site) {
    for (MappedRow row = visibleArrays.find(array);
        row != null;
        row = visibleArrays.twinOf(row, array)) {
      guards().read(row.mapped, row.indices(from, to), site);
    }
  }

  public void readAll(@Nullable Object array, String site) {
    prepareArray(HostAccess.READ_ARRAY, array, site);
  }

  public void writeAll(@Nullable Object array, String site) {
    prepareArray(HostAccess.WRITE_ARRAY, array, site);
  }

  /** Before accesses to arrays that the code cannot name beforehand. */
  public void touchAll(boolean writes, String site) {
    if (!isIdle()) {
      prepare(writes ? HostAccess.WRITE_ANY : HostAccess.READ_ANY, null, site);
    }
  }

  /** Before code that has no guards: ends the stay of all that is neither confined nor kept. */
  public void sync(String site, String why) {
    if (visibleArrays.isExposed() || hasStores()) {
      accesses.prepare(HostAccess.SYNC, null, 0, site, why);
    }
    awaitKernels();
  }

  /**
   * Waits for the kernels that this scope has queued, so that a clock which is read next counts
   * them.
   */
  public void awaitKernels() {
    if (queued) {
      prepare(HostAccess.AWAIT_KERNELS, null, site());
      queued = false;
    }
  }

  /** The time that the host has spent waiting for this scope's kernels and downloads. */
  public long waitedNanos() {
    return accesses.waitedNanos() + visibleArrays.downloadNanos();
  }

  /**
   * Before a launch. A class initialiser that ran on another thread happens before each use of its
   * class, so the device's copies are dropped if one has been seen to be over since they were made.
   */
  public void acquire(long initialisersSeen, String site) {
    if (initialisersSeen != acquired && visibleArrays.isExposed()) {
      synchronized (memoryManager) {
        visibleArrays.invalidateCopies(site, INITIALISER);
      }
    }
    acquired = initialisersSeen;
  }

  /**
   * After the allocation of an array, while it holds nothing but zeros.
   *
   * @param confined only this scope's guarded code can reach it or its rows
   */
  public void allocated(Object array, boolean confined) {
    visibleArrays.follow(array, true, confined);
    launches++;
  }

  /** Records that only guarded code of this scope can reach an array that it did not allocate. */
  public void confine(@Nullable Object array) {
    visibleArrays.follow(array, false, true);
    if (ownsWithRoom(array)) {
      visibleArrays.forEachWhole(array, mapped -> mapped.confined = true);
    }
  }

  /** Before a confined array becomes reachable by other code. */
  public void escaped(@Nullable Object array) {
    if (ownsWithRoom(array)) {
      visibleArrays.forEachPart(array, (mapped, part) -> visibleArrays.expose(mapped));
    } else if (visibleArrays.mayHave(array)) {
      allEscaped();
    }
  }

  /** Before any confined array may become reachable by other code. */
  public void allEscaped() {
    if (visibleArrays.ownsAny()) {
      synchronized (memoryManager) {
        visibleArrays.exposeAll();
      }
    }
  }

  /** Before stores to a {@link #allocated} array that no guard may report. */
  public void noLongerBlank(@Nullable Object array) {
    prepareArray(HostAccess.WRITE_UNSEEN, array, site());
  }

  /** Once nothing can read an array or its rows again. */
  public void dead(@Nullable Object array) {
    if (ownsWithRoom(array)) {
      visibleArrays.discard(array, false, site());
    }
  }

  /** As {@link #dead}, where the caller does not know whether the array has escaped. */
  public void deadIfConfined(@Nullable Object array) {
    if (ownsWithRoom(array)) {
      visibleArrays.discard(array, true, site());
    }
  }

  /** Runs {@code System.arraycopy} on the device, or returns false with the host ready for it. */
  public boolean arraycopy(
      @Nullable Object from,
      int fromStart,
      @Nullable Object to,
      int toStart,
      int length,
      String site) {
    if (from == null || to == null || from.getClass() != to.getClass() || length <= 0) {
      return false;
    }
    return (visibleArrays.find(from) != null || visibleArrays.find(to) != null)
        && isWithin(from, fromStart, (long) fromStart + length)
        && isWithin(to, toStart, (long) toStart + length)
        && hasRoomOrEvacuates(site)
        && new BulkOperations(residency, this, site).copy(from, fromStart, to, toStart, length);
  }

  /** Runs {@code Arrays.fill} on the device, or returns false with the host ready for it. */
  public boolean fill(@Nullable Object array, int from, int to, long bits, String site) {
    return array != null
        && visibleArrays.find(array) != null
        && from < to
        && isWithin(array, from, to)
        && hasRoomOrEvacuates(site)
        && new BulkOperations(residency, this, site).fill(array, from, to, bits);
  }

  /** Lets an array stay on the device beyond regions, for as long as it lives. */
  public void keep(@Nullable Object array, Promise promise) {
    // An array is offered as private state only once, maybe before the device has started.
    if (array != null && (promise == Promise.PRIVATE_STATE || memoryManager.expectsLaunches())) {
      residency.lifetimes.keep(array, promise);
    }
  }

  /** Before an array leaves the class whose private state it was, or might have been. */
  public void revoke(@Nullable Object array, String site) {
    residency.lifetimes.revokePrivate(array, site);
  }

  /** Starts a declared lifetime, or counts one more start. */
  public void enterData(@Nullable Object array) {
    if (array != null) {
      residency.lifetimes.enter(array);
    }
  }

  /** Counts one end of a declared lifetime. The last brings the array home. */
  public void exitData(@Nullable Object array, boolean finalizes, String site) {
    if (array != null) {
      residency.lifetimes.exit(array, finalizes, site);
    }
  }

  public void updateHost(@Nullable Object array, String site) {
    prepareArray(HostAccess.UPDATE_HOST, array, site);
  }

  /** After unguarded code has written an array that {@link #updateHost} had brought home. */
  public void updateDevice(@Nullable Object array, String site) {
    prepareArray(HostAccess.UPDATE_DEVICE, array, site);
  }

  /**
   * Declares what loops read or write of an array where their indices depend on data.
   *
   * @param dimensions none for all of it; else a flat array's elements, or rows and then columns
   * @return the mark for {@link #undeclare}
   */
  public int declare(@Nullable Object array, List<IndexSet> dimensions, boolean in, boolean out) {
    if (declarations == null) {
      declarations = new DeclaredRanges();
    }
    return array == null ? declarations.mark() : declarations.add(array, dimensions, in, out);
  }

  /** Ends the declaration that returned a mark, and all later ones. */
  public void undeclare(int mark) {
    if (declarations != null) {
      declarations.dropFrom(mark);
    }
  }

  /** Leaves the region. The scope can then serve another. */
  public void close(String site) {
    declarations = null;
    if (visibleArrays.isExposed() || visibleArrays.ownsAny() || hasStores()) {
      leave(site, LEFT);
    }
    awaitKernels();
  }

  @Override
  public void close() {
    close(site());
  }

  boolean isRegion() {
    return isRegion;
  }

  ScopeGuards guards() {
    return accesses.guards;
  }

  /** A use with no more than the config declares. */
  public ArrayUse declared(ArrayUse use) {
    return declarations == null ? use : declarations.narrow(use);
  }

  void launched(String site) {
    lastLaunch = site;
    queued = isRegion;
    launches++;
    guards().settleStores();
  }

  void overwrite(Object array, int from, int to, String site) {
    for (MappedRow row = visibleArrays.find(array);
        row != null;
        row = visibleArrays.twinOf(row, array)) {
      guards().overwrite(row, from, to, site);
    }
  }

  /** Brings all home, and ends the scope's own mirrors. */
  void leave(String site, String why) {
    accesses.prepare(HostAccess.CLOSE, null, 0, site, why);
  }

  /** Says whether the heap has room. If not, the host is made ready for any access. */
  boolean hasRoomOrEvacuates(String site) {
    boolean hasRoom = memoryManager.headroom.hasRoom();
    if (!hasRoom) {
      accesses.withoutHeap(HostAccess.WRITE_ANY, site);
    }
    return hasRoom;
  }

  private void prepare(HostAccess access, @Nullable Object array, String site) {
    accesses.prepare(access, array, 0, site, site);
  }

  private void prepareArray(HostAccess access, @Nullable Object array, String site) {
    if (visibleArrays.mayHave(array)) {
      prepare(access, array, site);
    }
  }

  private boolean ownsWithRoom(@Nullable Object array) {
    return visibleArrays.ownsAny()
        && visibleArrays.mayHave(array)
        && memoryManager.headroom.hasRoom();
  }

  private boolean hasStores() {
    return guards().hasStores();
  }

  private String site() {
    return lastLaunch == null ? "" : lastLaunch;
  }

  private static boolean isWithin(Object array, long from, long to) {
    return from >= 0 && to <= Array.getLength(array);
  }
}
