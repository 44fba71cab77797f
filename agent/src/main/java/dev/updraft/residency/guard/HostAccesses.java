package dev.updraft.residency.guard;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.coherence.DeviceContext;
import dev.updraft.residency.coherence.DeviceManager;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.stream.CommandStream;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes the host ready for the accesses of one scope, whatever the state of the heap.
 *
 * <p>While the heap has room, just the sections concerned are downloaded. Working out sections
 * takes heap, and the first time a good deal of stack. Without either, all that the scope can see
 * is downloaded and the device's copies are forgotten, after which any access is safe.
 */
public final class HostAccesses {
  private static final String UPDATE_HOST = "the config declares update-host";
  private static final String UPDATE_DEVICE = "the config declares update-device";

  static {
    // The enum must not be left to load until the heap is full.
    Objects.requireNonNull(HostAccess.CLOSE);
  }

  private final DeviceManager devices;
  private final VisibleArrays arrays;
  private final ScopeGuards guards;
  private long waitedNanos;

  public HostAccesses(DeviceManager devices) {
    this.devices = devices;
    arrays = new VisibleArrays(devices);
    guards = new ScopeGuards(devices);
  }

  public VisibleArrays arrays() {
    return arrays;
  }

  public ScopeGuards guards() {
    return guards;
  }

  /** The time that the host has spent waiting for this scope's kernels and downloads. */
  public long waitedNanos() {
    return waitedNanos + arrays.downloadNanos();
  }

  /**
   * Throws a {@link DeviceLostError}, or a {@code StackOverflowError} with nothing lost.
   *
   * @param target the row of an element, the event to await, or else the array if the access has
   *     one
   * @param why the reason for the log, where the access ends the stay of data on the device
   */
  public void prepare(
      HostAccess access, @Nullable Object target, int index, String site, String why) {
    boolean done;
    try {
      done = devices.heapHasRoom();
      if (done) {
        devices.releaseCollected();
        bySections(access, target, index, site, why);
      }
    } catch (VirtualMachineError | LinkageError e) {
      // Another thread has taken the room, or the stack is nearly used up.
      done = false;
    }
    if (!done) {
      withoutHeap(access, site);
    }
  }

  /** Prepares for an access to a whole array, if it or any of its rows may have an entry. */
  public void prepareArray(HostAccess access, @Nullable Object array, String site) {
    if (arrays.mayHave(array)) {
      prepare(access, array, 0, site, site);
    }
  }

  /** Says whether the heap has room. If it has none, the host is made ready for any access. */
  public boolean hasRoomOrEvacuates(String site) {
    boolean hasRoom = devices.heapHasRoom();
    if (!hasRoom) {
      withoutHeap(HostAccess.WRITE_ANY, site);
    }
    return hasRoom;
  }

  /** Makes the host ready to run a loop itself, without guards. */
  public void prepareLoop(List<ArrayUse> uses, String site) {
    if (arrays.isEmpty() || !hasRoomOrEvacuates(site)) {
      return;
    }
    for (ArrayUse use : uses) {
      arrays.forEachPart(
          use.array(), use.copyIn(), (mapped, part) -> guards.read(mapped, part, site));
      arrays.forEachPart(
          use.array(), use.mayWrite(), (mapped, part) -> guards.write(mapped, part, site));
    }
  }

  /** Makes a range of a primitive array current on the host. The heap must have room. */
  public void readRange(@Nullable Object array, long from, long to, String site) {
    for (MappedArray.Row row = arrays.find(array); row != null; row = arrays.findNext(row, array)) {
      guards.read(row.mapped(), row.indices(from, to), site);
    }
  }

  /** Comes before stores to any elements of a range. The heap must have room. */
  public void writeRange(Object array, long from, long to, String site) {
    for (MappedArray.Row row = arrays.find(array); row != null; row = arrays.findNext(row, array)) {
      guards.write(row.mapped(), row.indices(from, to), site);
    }
  }

  /** Comes before stores to every element of a range. The heap must have room. */
  public void overwrite(Object array, int from, int to, String site) {
    for (MappedArray.Row row = arrays.find(array); row != null; row = arrays.findNext(row, array)) {
      guards.overwrite(row, from, to, site);
    }
  }

  /** Downloads all that the scope can see, and forgets the device's copies. Allocates nothing. */
  private void withoutHeap(HostAccess access, String site) {
    devices.awaitQueueWithoutHeap();
    if (access != HostAccess.AWAIT_KERNELS) {
      arrays.evacuate(site, access == HostAccess.CLOSE);
    }
    if (access == HostAccess.RELEASE || access == HostAccess.SYNC || access == HostAccess.CLOSE) {
      guards.forgetStores();
    } else if (access != HostAccess.AWAIT_KERNELS) {
      guards.noteAnyStore();
    }
  }

  private void bySections(
      HostAccess access, @Nullable Object target, int index, String site, String why) {
    switch (access) {
      case READ_ELEMENT ->
          guards.read((MappedArray.Row) Objects.requireNonNull(target), index, site);
      case WRITE_ELEMENT ->
          guards.write((MappedArray.Row) Objects.requireNonNull(target), index, site);
      case READ_ARRAY -> arrays.forEachPart(target, (one, part) -> guards.read(one, part, site));
      case WRITE_ARRAY -> arrays.forEachPart(target, (one, part) -> guards.write(one, part, site));
      case READ_ANY -> arrays.entries().forEach(one -> guards.read(one, one.all(), site));
      case WRITE_ANY -> arrays.entries().forEach(one -> guards.write(one, one.all(), site));
      case WRITE_OWN -> arrays.own().entries().forEach(one -> guards.write(one, one.all(), site));
      case WRITE_CREATED -> writeCreated(target, site, why);
      case WRITE_UNSEEN ->
          arrays.forEachWhole(target, one -> one.withLock(one.validity()::forgetUniform));
      case UPDATE_HOST ->
          arrays.forEachPart(target, (one, part) -> guards.read(one, part, site, UPDATE_HOST));
      case UPDATE_DEVICE ->
          arrays.forEachPart(target, (one, part) -> one.withLock(() -> outdate(one, site)));
      case AWAIT_KERNELS -> await((CommandStream.Event) target);
      case RELEASE -> {
        guards.settleStores();
        arrays.publish(site, why);
      }
      case SYNC, CLOSE -> {
        guards.settleStores();
        arrays.leave(site, why, access == HostAccess.CLOSE);
      }
    }
  }

  private void writeCreated(@Nullable Object array, String site, String why) {
    if (array != null) {
      arrays.forEachPart(array, (one, part) -> guards.writeIfCreated(one, part, site, why));
    } else {
      arrays.entries().forEach(one -> guards.writeIfCreated(one, one.all(), site, why));
    }
  }

  private void await(CommandStream.@Nullable Event kernels) {
    DeviceContext context = devices.current();
    waitedNanos += context == null ? 0 : context.coherence().await(kernels);
  }

  private static void outdate(MappedArray mapped, String site) {
    mapped.validity().forgetCopies();
    mapped.history().lostCopy(site, UPDATE_DEVICE);
  }
}
