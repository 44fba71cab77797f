package dev.updraft.residency;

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

  final Holdings holdings;

  private final Residency residency;
  private final Warehouse warehouse;
  private final boolean isRegion;
  private final Accesses accesses;
  private @Nullable Declarations declarations;
  private @Nullable String lastLaunch;
  private long launches;

  /** Whether kernels that this scope has launched may still be queued. */
  private boolean queued;

  private long acquired;

  Scope(Residency residency, boolean isRegion) {
    this.residency = residency;
    this.isRegion = isRegion;
    warehouse = residency.warehouse;
    holdings = new Holdings(warehouse);
    accesses = new Accesses(warehouse, holdings);
  }

  /** Whether guards have nothing to do until the next launch or birth. */
  boolean isIdle() {
    return holdings.isEmpty();
  }

  /** Whether guards have nothing to do, in code that no promised array concerns. */
  public boolean ownsNothing() {
    return !queued && !holdings.ownsAny() && !holdings.isExposed();
  }

  /** As {@link #touchAll} for stores, but leaves alone the arrays that a promise keeps. */
  public void touchOwn(String site) {
    if (holdings.ownsAny()) {
      prepare(Access.WRITE_OWN, null, site);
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
    if (!holdings.mayHave(array) || !warehouse.headroom.hasRoom()) {
      return holdings.mayHave(array);
    }
    boolean[] found = {false};
    holdings.forEachPart(array, (mirror, part) -> found[0] |= mirror.knows(part));
    return found[0];
  }

  /** Roughly what {@link #touchAll} would make the device give up. */
  public long heldBytes() {
    if (isIdle()) {
      return 0;
    }
    synchronized (warehouse) {
      return holdings.heldBytes();
    }
  }

  public void read(@Nullable Object array, int index, String site) {
    for (Row row = holdings.find(array); row != null; row = holdings.twinOf(row, array)) {
      if (Guards.concernsRead(row, index)) {
        accesses.prepare(Access.READ_ELEMENT, row, index, site, site);
      }
    }
  }

  /** Before a store that is sure to happen if the index is within the array. */
  public void write(@Nullable Object array, int index, String site) {
    for (Row row = holdings.find(array); row != null; row = holdings.twinOf(row, array)) {
      if (guards().concernsWrite(row, index)) {
        accesses.prepare(Access.WRITE_ELEMENT, row, index, site, site);
      }
    }
  }

  void readRange(@Nullable Object array, long from, long to, String site) {
    for (Row row = holdings.find(array); row != null; row = holdings.twinOf(row, array)) {
      guards().read(row.mirror, row.indices(from, to), site);
    }
  }

  public void readAll(@Nullable Object array, String site) {
    prepareArray(Access.READ_ARRAY, array, site);
  }

  public void writeAll(@Nullable Object array, String site) {
    prepareArray(Access.WRITE_ARRAY, array, site);
  }

  /** Before accesses to arrays that the code cannot name beforehand. */
  public void touchAll(boolean writes, String site) {
    if (!isIdle()) {
      prepare(writes ? Access.WRITE_ANY : Access.READ_ANY, null, site);
    }
  }

  /** Before code that has no guards: ends the stay of all that is neither confined nor kept. */
  public void sync(String site, String why) {
    if (holdings.isExposed() || hasStores()) {
      accesses.prepare(Access.SYNC, null, 0, site, why);
    }
    awaitKernels();
  }

  /**
   * Waits for the kernels that this scope has queued, so that a clock which is read next counts
   * them.
   */
  public void awaitKernels() {
    if (queued) {
      prepare(Access.AWAIT_KERNELS, null, site());
      queued = false;
    }
  }

  /** The time that the host has spent waiting for this scope's kernels and downloads. */
  public long waitedNanos() {
    return accesses.waitedNanos() + holdings.downloadNanos();
  }

  /**
   * Before a launch. A class initialiser that ran on another thread happens before each use of its
   * class, so the device's copies are dropped if one has been seen to be over since they were made.
   */
  public void acquire(long initialisersSeen, String site) {
    if (initialisersSeen != acquired && holdings.isExposed()) {
      synchronized (warehouse) {
        holdings.invalidateCopies(site, INITIALISER);
      }
    }
    acquired = initialisersSeen;
  }

  /**
   * After the allocation of an array, while it holds nothing but zeros.
   *
   * @param confined only this scope's guarded code can reach it or its rows
   */
  public void born(Object array, boolean confined) {
    holdings.follow(array, true, confined);
    launches++;
  }

  /**
   * Says of an array that was not {@link #born} that only this scope's guarded code can reach it.
   */
  public void confine(@Nullable Object array) {
    holdings.follow(array, false, true);
    if (ownsWithRoom(array)) {
      holdings.forEachWhole(array, mirror -> mirror.confined = true);
    }
  }

  /** Before a confined array becomes reachable by other code. */
  public void escaped(@Nullable Object array) {
    if (ownsWithRoom(array)) {
      holdings.forEachPart(array, (mirror, part) -> holdings.expose(mirror));
    } else if (holdings.mayHave(array)) {
      allEscaped();
    }
  }

  /** Before any confined array may become reachable by other code. */
  public void allEscaped() {
    if (holdings.ownsAny()) {
      synchronized (warehouse) {
        holdings.exposeAll();
      }
    }
  }

  /** Before stores to a {@link #born} array that no guard may report. */
  public void noLongerBlank(@Nullable Object array) {
    prepareArray(Access.WRITE_UNSEEN, array, site());
  }

  /** Once nothing can read an array or its rows again. */
  public void dead(@Nullable Object array) {
    if (ownsWithRoom(array)) {
      holdings.discard(array, false, site());
    }
  }

  /** As {@link #dead}, where the caller does not know whether the array has escaped. */
  public void deadIfConfined(@Nullable Object array) {
    if (ownsWithRoom(array)) {
      holdings.discard(array, true, site());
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
    return (holdings.find(from) != null || holdings.find(to) != null)
        && isWithin(from, fromStart, (long) fromStart + length)
        && isWithin(to, toStart, (long) toStart + length)
        && hasRoomOrEvacuates(site)
        && new Bulk(residency, this, site).copy(from, fromStart, to, toStart, length);
  }

  /** Runs {@code Arrays.fill} on the device, or returns false with the host ready for it. */
  public boolean fill(@Nullable Object array, int from, int to, long bits, String site) {
    return array != null
        && holdings.find(array) != null
        && from < to
        && isWithin(array, from, to)
        && hasRoomOrEvacuates(site)
        && new Bulk(residency, this, site).fill(array, from, to, bits);
  }

  /** Lets an array stay on the device beyond regions, for as long as it lives. */
  public void keep(@Nullable Object array, Promise promise) {
    // An array is offered as private state only once, maybe before the device has started.
    if (array != null && (promise == Promise.PRIVATE_STATE || warehouse.expectsLaunches())) {
      residency.pledges.keep(array, promise);
    }
  }

  /** Before an array leaves the class whose private state it was, or might have been. */
  public void revoke(@Nullable Object array, String site) {
    residency.pledges.revokePrivate(array, site);
  }

  /** Starts a declared lifetime, or counts one more start. */
  public void enterData(@Nullable Object array) {
    if (array != null) {
      residency.pledges.enter(array);
    }
  }

  /** Counts one end of a declared lifetime. The last brings the array home. */
  public void exitData(@Nullable Object array, boolean finalizes, String site) {
    if (array != null) {
      residency.pledges.exit(array, finalizes, site);
    }
  }

  public void updateHost(@Nullable Object array, String site) {
    prepareArray(Access.UPDATE_HOST, array, site);
  }

  /** After unguarded code has written an array that {@link #updateHost} had brought home. */
  public void updateDevice(@Nullable Object array, String site) {
    prepareArray(Access.UPDATE_DEVICE, array, site);
  }

  /**
   * Declares what loops read or write of an array where their indices depend on data.
   *
   * @param dimensions none for all of it; else a flat array's elements, or rows and then columns
   * @return the mark for {@link #undeclare}
   */
  public int declare(@Nullable Object array, List<IndexSet> dimensions, boolean in, boolean out) {
    if (declarations == null) {
      declarations = new Declarations();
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
    if (holdings.isExposed() || holdings.ownsAny() || hasStores()) {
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

  Guards guards() {
    return accesses.guards;
  }

  /** A use with no more than the config declares. */
  public Use declared(Use use) {
    return declarations == null ? use : declarations.narrow(use);
  }

  void launched(String site) {
    lastLaunch = site;
    queued = isRegion;
    launches++;
    guards().settleStores();
  }

  void overwrite(Object array, int from, int to, String site) {
    for (Row row = holdings.find(array); row != null; row = holdings.twinOf(row, array)) {
      guards().overwrite(row, from, to, site);
    }
  }

  /** Brings all home, and ends the scope's own mirrors. */
  void leave(String site, String why) {
    accesses.prepare(Access.CLOSE, null, 0, site, why);
  }

  /** Says whether the heap has room. If not, the host is made ready for any access. */
  boolean hasRoomOrEvacuates(String site) {
    boolean hasRoom = warehouse.headroom.hasRoom();
    if (!hasRoom) {
      accesses.withoutHeap(Access.WRITE_ANY, site);
    }
    return hasRoom;
  }

  private void prepare(Access access, @Nullable Object array, String site) {
    accesses.prepare(access, array, 0, site, site);
  }

  private void prepareArray(Access access, @Nullable Object array, String site) {
    if (holdings.mayHave(array)) {
      prepare(access, array, site);
    }
  }

  private boolean ownsWithRoom(@Nullable Object array) {
    return holdings.ownsAny() && holdings.mayHave(array) && warehouse.headroom.hasRoom();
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
