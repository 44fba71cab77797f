package dev.updraft.residency.scope;

import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.guard.HostAccess;
import dev.updraft.residency.guard.HostAccesses;
import dev.updraft.residency.guard.ScopeGuards;
import dev.updraft.residency.guard.VisibleArrays;
import dev.updraft.residency.launch.BulkOperations;
import dev.updraft.residency.launch.LaunchHistory;
import dev.updraft.residency.launch.Launcher;
import org.jspecify.annotations.Nullable;

/**
 * One activation of a region, on one thread, as its guards see it. Its other clients use {@link
 * #allocations}, {@link #promises} and {@link #bulk}.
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

  private final DeviceManager devices;
  private final HostAccesses accesses;
  private final VisibleArrays arrays;
  private final LaunchHistory history;
  private final ScopeAllocations allocations;
  private final ScopePromises promises;
  private final BulkOperations bulk;
  private final ScopeViews views;
  private long acquired;

  Scope(DeviceManager devices, Launcher launcher, DataLifetimes lifetimes, boolean isRegion) {
    this.devices = devices;
    accesses = new HostAccesses(devices);
    arrays = accesses.arrays();
    history = new LaunchHistory(accesses, isRegion);
    allocations = new ScopeAllocations(devices, history);
    promises = new ScopePromises(devices, lifetimes, history);
    bulk = new BulkOperations(launcher, history);
    views = new ScopeViews(accesses, lifetimes);
  }

  public ScopeAllocations allocations() {
    return allocations;
  }

  public ScopePromises promises() {
    return promises;
  }

  public ScopeViews views() {
    return views;
  }

  public BulkOperations bulk() {
    return bulk;
  }

  /** Whether guards have nothing to do, in code that no promised array concerns. */
  public boolean ownsNothing() {
    return !history.hasQueued() && !arrays.ownsAny() && !arrays.isExposed();
  }

  /** The site of this scope's last launch. */
  public @Nullable String lastLaunch() {
    return history.lastSite();
  }

  /** Changes whenever what a guard has settled may have to be settled again. */
  public long launches() {
    return history.count() + allocations.count();
  }

  /** Whether guards on an array may have something to do. */
  public boolean holds(@Nullable Object array) {
    if (!arrays.mayHave(array) || !devices.heapHasRoom()) {
      return arrays.mayHave(array);
    }
    boolean[] found = {false};
    arrays.forEachPart(
        array, (mapped, part) -> found[0] |= mapped.validity().isCurrentOnDevice(part));
    return found[0];
  }

  /** Roughly what {@link #touchAll} would make the device give up. */
  public long heldBytes() {
    return isIdle() ? 0 : arrays.heldBytes();
  }

  /** The rows that would have to be found again after {@link #sync}. */
  public long heldRows() {
    return isIdle() ? 0 : arrays.ownRows();
  }

  /** Comes before a load of one element. */
  public void read(@Nullable Object array, int index, String site) {
    for (MappedArray.Row row = arrays.find(array); row != null; row = arrays.findNext(row, array)) {
      if (ScopeGuards.concernsRead(row, index)) {
        accesses.prepare(HostAccess.READ_ELEMENT, row, index, site, site);
      }
    }
  }

  /** Comes before a store that is sure to happen if the index is within the array. */
  public void write(@Nullable Object array, int index, String site) {
    for (MappedArray.Row row = arrays.find(array); row != null; row = arrays.findNext(row, array)) {
      if (accesses.guards().concernsWrite(row, index)) {
        accesses.prepare(HostAccess.WRITE_ELEMENT, row, index, site, site);
      }
    }
  }

  /** Comes before loads of any elements of an array. */
  public void readAll(@Nullable Object array, String site) {
    accesses.prepareArray(HostAccess.READ_ARRAY, array, site);
  }

  /** Comes before stores to any elements of an array. */
  public void writeAll(@Nullable Object array, String site) {
    accesses.prepareArray(HostAccess.WRITE_ARRAY, array, site);
  }

  /** Comes before loads from a range of a flat array. It may throw an OutOfMemoryError. */
  public void readRange(Object array, long from, long to, String site) {
    if (from < to && arrays.find(array) != null && accesses.hasRoomOrEvacuates(site)) {
      accesses.readRange(array, from, to, site);
    }
  }

  /**
   * Comes before stores to a range of a flat array. It may throw an OutOfMemoryError.
   *
   * @param isCertain whether each element will be stored to, so that none needs to be downloaded
   */
  public void writeRange(Object array, long from, long to, boolean isCertain, String site) {
    if (from < to && arrays.find(array) != null && accesses.hasRoomOrEvacuates(site)) {
      if (isCertain) {
        accesses.overwrite(array, (int) from, (int) to, site);
      } else {
        accesses.writeRange(array, from, to, site);
      }
    }
  }

  /** Comes before accesses to arrays that the code cannot name beforehand. */
  public void touchAll(boolean writes, String site) {
    if (!isIdle()) {
      accesses.prepare(writes ? HostAccess.WRITE_ANY : HostAccess.READ_ANY, null, 0, site, site);
    }
  }

  /** As {@link #touchAll} for stores, but leaves alone the arrays that a promise keeps. */
  public void touchOwn(String site) {
    if (arrays.ownsAny()) {
      accesses.prepare(HostAccess.WRITE_OWN, null, 0, site, site);
    }
  }

  /** Comes before code that has no guards, and unmaps all that is neither confined nor kept. */
  public void sync(String site, String why) {
    if (arrays.isExposed() || accesses.guards().hasStores()) {
      accesses.prepare(HostAccess.SYNC, null, 0, site, why);
    }
    awaitKernels();
  }

  /**
   * Comes where other threads may come to see this one's stores. It need not see theirs, so the
   * device's copies stay.
   */
  public void release(String site, String why) {
    if (arrays.isExposed() || accesses.guards().hasStores()) {
      accesses.prepare(HostAccess.RELEASE, null, 0, site, why);
    }
  }

  /** Waits for this scope's kernels, so that a clock which is read next counts them. */
  public void awaitKernels() {
    history.awaitKernels();
  }

  /** The time that the host has spent waiting for this scope's kernels and downloads. */
  public long waitedNanos() {
    return accesses.waitedNanos();
  }

  /**
   * Comes before a launch. A class initialiser that ran on another thread happens before each use
   * of its class, so the device's copies are dropped if one has been seen to end since they were
   * made.
   */
  public void acquire(long initialisersSeen, String site) {
    if (initialisersSeen != acquired && arrays.isExposed()) {
      arrays.invalidateCopies(site, INITIALISER);
    }
    acquired = initialisersSeen;
  }

  /** Leaves the region. The scope can then serve another. */
  public void close(String site) {
    history.undeclare(0);
    if (arrays.isExposed() || arrays.ownsAny() || accesses.guards().hasStores()) {
      accesses.prepare(HostAccess.CLOSE, null, 0, site, LEFT);
    }
    awaitKernels();
  }

  @Override
  public void close() {
    close(allocations.site());
  }

  /** Whether guards have nothing to do until the next launch or allocation. */
  public boolean isIdle() {
    return arrays.isEmpty();
  }

  LaunchHistory history() {
    return history;
  }

  HostAccesses accesses() {
    return accesses;
  }
}
