package dev.updraft.residency.scope;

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
final class HostAccesses {
  private static final String UPDATE_HOST = "the config declares update-host";
  private static final String UPDATE_DEVICE = "the config declares update-device";

  static {
    // The enum must not be left to load until the heap is full.
    Objects.requireNonNull(HostAccess.CLOSE);
  }

  final ScopeGuards guards;

  private final MemoryManager memoryManager;
  private final VisibleArrays visibleArrays;
  private long waitedNanos;

  HostAccesses(MemoryManager memoryManager, VisibleArrays visibleArrays) {
    this.memoryManager = memoryManager;
    this.visibleArrays = visibleArrays;
    guards = new ScopeGuards(memoryManager);
  }

  /** The time that the host has spent waiting for kernels. */
  long waitedNanos() {
    return waitedNanos;
  }

  /**
   * Throws a {@link DeviceLostError}, or a {@code StackOverflowError} with nothing lost.
   *
   * @param target the {@link MappedRow} of an element, or else the array, if the access has one
   * @param why for the log, where the access ends the stay of data
   */
  void prepare(HostAccess access, @Nullable Object target, int index, String site, String why) {
    boolean done;
    try {
      done = memoryManager.headroom.hasRoom();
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
  void withoutHeap(HostAccess access, String site) {
    synchronized (memoryManager) {
      memoryManager.eviction.awaitQueue();
      if (access != HostAccess.AWAIT_KERNELS) {
        visibleArrays.evacuate(site, access == HostAccess.CLOSE);
      }
      if (access == HostAccess.SYNC || access == HostAccess.CLOSE) {
        guards.forgetStores();
      } else if (access != HostAccess.AWAIT_KERNELS) {
        guards.noteAnyStore();
      }
    }
  }

  private void bySections(
      HostAccess access, @Nullable Object target, int index, String site, String why) {
    switch (access) {
      case READ_ELEMENT -> guards.read((MappedRow) Objects.requireNonNull(target), index, site);
      case WRITE_ELEMENT -> guards.write((MappedRow) Objects.requireNonNull(target), index, site);
      case READ_ARRAY ->
          visibleArrays.forEachPart(target, (one, part) -> guards.read(one, part, site));
      case WRITE_ARRAY ->
          visibleArrays.forEachPart(target, (one, part) -> guards.write(one, part, site));
      case READ_ANY ->
          memoryManager.locked(
              () -> visibleArrays.mirrors().forEach(one -> guards.read(one, one.all(), site)));
      case WRITE_ANY ->
          memoryManager.locked(
              () -> visibleArrays.mirrors().forEach(one -> guards.write(one, one.all(), site)));
      case WRITE_OWN ->
          memoryManager.locked(
              () ->
                  visibleArrays.own().mirrors().forEach(one -> guards.write(one, one.all(), site)));
      case WRITE_UNSEEN ->
          visibleArrays.forEachWhole(
              target, one -> memoryManager.locked(() -> one.uniform = IndexSet.EMPTY));
      case UPDATE_HOST ->
          visibleArrays.forEachPart(
              target, (one, part) -> guards.read(one, part, site, UPDATE_HOST));
      case UPDATE_DEVICE ->
          visibleArrays.forEachPart(
              target, (one, part) -> memoryManager.locked(() -> outdate(one, site)));
      case AWAIT_KERNELS ->
          memoryManager.locked(() -> waitedNanos += memoryManager.coherence.awaitKernels());
      case SYNC, CLOSE ->
          memoryManager.locked(
              () -> {
                guards.settleStores();
                visibleArrays.leave(site, why, access == HostAccess.CLOSE);
              });
    }
  }

  private static void outdate(MappedArray mapped, String site) {
    mapped.forgetCopies();
    mapped.history.lostCopy(site, UPDATE_DEVICE);
  }
}
