package dev.updraft.residency.coherence;

import dev.updraft.backend.Device;
import dev.updraft.backend.DeviceException;
import dev.updraft.backend.DeviceInfo;
import dev.updraft.config.Config;
import dev.updraft.config.DeviceMemory;
import dev.updraft.log.Log;
import dev.updraft.residency.DeviceLostError;
import dev.updraft.residency.Promise;
import dev.updraft.residency.directory.Directory;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.directory.PresentTable;
import dev.updraft.residency.memory.LaunchAdmission;
import dev.updraft.residency.memory.MemoryLimit;
import dev.updraft.residency.memory.SharedLimit;
import dev.updraft.residency.overlap.OverlapPolicy;
import dev.updraft.section.IndexSet;
import dev.updraft.support.HeapHeadroom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins the directory to the device in use, of which there is one at a time. Its methods on arrays
 * also work while there is none, since only an array with device memory can be stale on the host.
 */
public final class DeviceManager {

  private final Config config;
  private final Log log;
  private final HeapHeadroom headroom;
  private final LongSupplier clock;
  private final Directory directory;
  private final LaunchAdmission admission = new LaunchAdmission();
  private final AtomicBoolean warned = new AtomicBoolean();
  private final CollectedArrays collected;
  private volatile @Nullable DeviceContext current;
  private volatile boolean closed;

  /** {@code clock} gives the nanoseconds by which overlapped uploads are judged. */
  public DeviceManager(Config config, Log log, HeapHeadroom headroom, LongSupplier clock) {
    this.config = config;
    this.log = log;
    this.headroom = headroom;
    this.clock = clock;
    directory = new Directory(log.recording());
    collected = new CollectedArrays(directory.collected(), headroom, this::current);
  }

  public Directory directory() {
    return directory;
  }

  public LaunchAdmission admission() {
    return admission;
  }

  /** The device in use. It stays so for a thread that has been admitted. */
  public @Nullable DeviceContext current() {
    return current;
  }

  public boolean isClosed() {
    return closed;
  }

  public boolean heapHasRoom() {
    return headroom.hasRoom();
  }

  public boolean launchesAlways() {
    return config.when() == Config.When.ALWAYS;
  }

  /** Whether a launch has happened or is sure to, so that it pays to follow arrays beforehand. */
  public boolean expectsLaunches() {
    return current != null || (launchesAlways() && config.backend() != Config.Backend.THREADS);
  }

  /** Tells the user of the first failure. Those that follow from it would only be noise. */
  public void warn(DeviceException failure) {
    if (!warned.getAndSet(true)) {
      log.warn(failure.warning("a loop"));
    }
  }

  /**
   * Makes a device the one in use, unless this manager is closed.
   *
   * @param prepares memory is pinned and kernels are compiled now, and not when first needed
   */
  public void connect(Device device, boolean prepares, String site) {
    DeviceInfo info = device.info();
    long bytes = config.deviceMemory().bytes(info.memoryBytes());
    boolean shares = info.gpu() && config.deviceMemory() instanceof DeviceMemory.Unset;
    MemoryLimit limit = shares ? SharedLimit.of(bytes, info.id()) : () -> bytes;
    DeviceContext context =
        DeviceContext.of(
            device,
            limit,
            directory.shared(),
            admission,
            new OverlapPolicy(clock),
            log,
            this::warn);
    if (prepares) {
      context.sections().prepare();
    }
    admission.enterAlone();
    try {
      DeviceContext old = current();
      if (!closed && (old == null || old.stream().device() != device)) {
        disconnect(site, "another device took over");
        current = context;
        collected.start();
      }
    } finally {
      admission.exit();
    }
  }

  /** Connects a device unless it is the one in use. */
  public void use(Device device, String site) {
    DeviceContext context = current;
    if (context == null || context.stream().device() != device) {
      connect(device, false, site);
    }
  }

  /**
   * Downloads everything and gives all memory back to the device. No device can be used afterwards.
   */
  public void close(String site, String why) {
    admission.enterAlone();
    try {
      closed = true;
      releaseCollected();
      disconnect(site, why);
    } finally {
      admission.exit();
    }
  }

  /** Frees what collected arrays and a full heap have left behind. The heap must have room. */
  public void releaseCollected() {
    DeviceContext context = current;
    if (context != null) {
      context.eviction().catchUp();
    }
    collected.release();
  }

  /** Records a promise that has no declared end. */
  public void keep(Object array, Promise promise) {
    if (directory.keep(array, promise)) {
      // Without a device nothing else would drop the promises of collected arrays.
      releaseCollected();
    }
  }

  /** Empties the device, for all threads. The caller holds no array's lock. */
  public void evictAll(String site, String why) {
    DeviceContext context = current();
    if (context != null) {
      List<MappedArray> all = context.memory().allocated();
      updateHost(all, site, why);
      all.forEach(mapped -> mapped.withLock(() -> context.memory().evict(mapped, site, why)));
    }
  }

  /** Makes a section of a locked array current on the host, or throws a {@link DeviceLostError}. */
  public void updateHost(MappedArray mapped, IndexSet section, String site, String why) {
    try {
      fetch(mapped, section, site, why);
    } catch (DeviceException e) {
      throw new DeviceLostError(List.of(mapped.name()), String.valueOf(e.getMessage()));
    }
  }

  /** Downloads all of a locked array, even if the heap or the stack runs out on the way. */
  public void updateHost(MappedArray mapped, String site, String why) {
    try {
      updateHost(mapped, mapped.all(), site, why);
    } catch (VirtualMachineError | LinkageError e) {
      awaitQueueWithoutHeap();
      evacuate(mapped, site);
    }
  }

  /** Locks and downloads each array in turn, and then names all whose download failed. */
  public void updateHost(List<MappedArray> arrays, String site, String why) {
    List<String> lost = new ArrayList<>();
    String cause = "";
    for (MappedArray mapped : arrays) {
      mapped.lock();
      try {
        fetch(mapped, mapped.all(), site, why);
      } catch (DeviceException e) {
        lost.add(mapped.name());
        cause = String.valueOf(e.getMessage());
      } finally {
        mapped.unlock();
      }
    }
    if (!lost.isEmpty()) {
      throw new DeviceLostError(lost, cause);
    }
  }

  /**
   * Takes the device memory of a locked array, with whatever is in it.
   *
   * @param forGood the memory goes back to the device and not to the pool
   */
  public void release(MappedArray mapped, String site, boolean forGood) {
    DeviceContext context = current();
    if (context != null) {
      context.memory().release(mapped, site, forGood);
    }
  }

  /** Waits for all queued commands, without allocating. */
  public void awaitQueueWithoutHeap() {
    DeviceContext context = current();
    if (context != null) {
      context.eviction().awaitQueue();
    }
  }

  /** Locks an array, and makes the host's copy current and the only one. Allocates nothing. */
  public void evacuate(MappedArray mapped, String site) {
    mapped.lock();
    try {
      DeviceContext context = current();
      if (context != null && mapped.validity().isStaleOnHost()) {
        context.eviction().download(mapped, site);
      }
      if (context != null) {
        FullHeapEviction.forgetCopies(mapped, site);
      } else {
        mapped.validity().forgetCopies();
      }
    } finally {
      mapped.unlock();
    }
  }

  /** Locks an array and takes it out of its table. Its memory is freed once the heap has room. */
  public void removeWithoutHeap(PresentTable table, MappedArray mapped) {
    mapped.lock();
    try {
      mapped.validity().hostIsCurrent();
      table.remove(mapped);
      DeviceContext context = current();
      if (context != null) {
        context.eviction().releaseLater();
      }
    } finally {
      mapped.unlock();
    }
  }

  private void fetch(MappedArray mapped, IndexSet section, String site, String why) {
    DeviceContext context = current();
    if (context != null) {
      context.coherence().fetch(mapped, section, site, why);
    }
  }

  private void disconnect(String site, String why) {
    DeviceContext old = current;
    if (old != null) {
      evictAll(site, why);
      current = null;
      collected.stop();
      old.close(site);
    }
  }
}
