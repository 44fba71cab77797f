package dev.updraft.residency;

import dev.updraft.section.IndexSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes the host ready for the accesses of one scope, whatever the state of the heap.
 *
 * <p>While the heap has room, just the sections concerned are downloaded. Working out sections
 * takes heap, and the first time a good deal of stack. Without either, all that the scope can see
 * is downloaded and the device's copies are forgotten, after which any access is safe.
 */
final class Accesses {
  private static final String UPDATE_HOST = "the config declares update-host";
  private static final String UPDATE_DEVICE = "the config declares update-device";

  static {
    // The enum must not be left to load until the heap is full.
    Objects.requireNonNull(Access.CLOSE);
  }

  final Guards guards;

  private final Warehouse warehouse;
  private final Holdings holdings;
  private long waitedNanos;

  Accesses(Warehouse warehouse, Holdings holdings) {
    this.warehouse = warehouse;
    this.holdings = holdings;
    guards = new Guards(warehouse);
  }

  /** The time that the host has spent waiting for kernels. */
  long waitedNanos() {
    return waitedNanos;
  }

  /**
   * Throws a {@link DeviceLostError}, or a {@code StackOverflowError} with nothing lost.
   *
   * @param target the {@link Row} of an element, or else the array, if the access has one
   * @param why for the log, where the access ends the stay of data
   */
  void prepare(Access access, @Nullable Object target, int index, String site, String why) {
    boolean done;
    try {
      done = warehouse.headroom.hasRoom();
      if (done) {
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

  /** Downloads all that the scope can see, and forgets the device's copies. Allocates nothing. */
  void withoutHeap(Access access, String site) {
    synchronized (warehouse) {
      warehouse.evacuation.awaitQueue();
      if (access != Access.AWAIT_KERNELS) {
        holdings.evacuate(site, access == Access.CLOSE);
      }
      if (access == Access.SYNC || access == Access.CLOSE) {
        guards.forgetStores();
      } else if (access != Access.AWAIT_KERNELS) {
        guards.noteAnyStore();
      }
    }
  }

  private void bySections(
      Access access, @Nullable Object target, int index, String site, String why) {
    switch (access) {
      case READ_ELEMENT -> guards.read((Row) Objects.requireNonNull(target), index, site);
      case WRITE_ELEMENT -> guards.write((Row) Objects.requireNonNull(target), index, site);
      case READ_ARRAY -> holdings.forEachPart(target, (one, part) -> guards.read(one, part, site));
      case WRITE_ARRAY ->
          holdings.forEachPart(target, (one, part) -> guards.write(one, part, site));
      case READ_ANY ->
          warehouse.locked(
              () -> holdings.mirrors().forEach(one -> guards.read(one, one.all(), site)));
      case WRITE_ANY ->
          warehouse.locked(
              () -> holdings.mirrors().forEach(one -> guards.write(one, one.all(), site)));
      case WRITE_OWN ->
          warehouse.locked(
              () -> holdings.own().mirrors().forEach(one -> guards.write(one, one.all(), site)));
      case WRITE_UNSEEN ->
          holdings.forEachWhole(
              target, one -> warehouse.locked(() -> one.uniform = IndexSet.EMPTY));
      case UPDATE_HOST ->
          holdings.forEachPart(target, (one, part) -> guards.read(one, part, site, UPDATE_HOST));
      case UPDATE_DEVICE ->
          holdings.forEachPart(target, (one, part) -> warehouse.locked(() -> outdate(one, site)));
      case AWAIT_KERNELS -> warehouse.locked(() -> waitedNanos += warehouse.courier.awaitKernels());
      case SYNC, CLOSE ->
          warehouse.locked(
              () -> {
                guards.settleStores();
                holdings.leave(site, why, access == Access.CLOSE);
              });
    }
  }

  private static void outdate(Mirror mirror, String site) {
    mirror.forgetCopies();
    mirror.biography.lostCopy(site, UPDATE_DEVICE);
  }
}
