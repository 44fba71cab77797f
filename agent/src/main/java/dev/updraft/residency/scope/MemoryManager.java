package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.config.Config;
import dev.updraft.log.Log;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.IndexSets;
import dev.updraft.section.IndexSet;
import dev.updraft.support.Daemons;
import dev.updraft.support.HeapHeadroom;
import dev.updraft.support.IdentityTable;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The device memory of all mirrors, and the lock under which mirrors change and the device is used.
 * When memory runs out, the mirror that a launch used longest ago goes home.
 *
 * <p>The lock is this object's monitor, which takes neither heap nor a thread's permit to park.
 */
final class MemoryManager {
  /** The site of what happens because an array was collected. */
  static final String COLLECTOR = "garbage collector";

  /** The limit leaves no room for a launch. */
  static final class OutOfDeviceMemory extends RuntimeException {
    private static final long serialVersionUID = 1L;

    OutOfDeviceMemory() {
      super(null, null, false, false);
    }
  }

  private record Connection(
      SectionTransfers bus, BufferPool pool, EarlyDownloads returns, DoubleBuffer doubleBuffer) {}

  /** Windows start at multiples of this, which keeps a kernel's accesses aligned. */
  private static final long ALIGNMENT = 64;

  /** A program that loses more arrays in a row will make new ones, which can have their memory. */
  private static final int FEW_BURIALS = 64;

  private static final long QUIET_MILLIS = 2000;

  final PresentTable shared = new PresentTable(this);
  final FullHeapEviction eviction = new FullHeapEviction(this);
  final HeapHeadroom headroom;
  final Coherence coherence;
  final Log log;

  private final Config config;
  private final ReferenceQueue<Object> collectedRows = new ReferenceQueue<>();
  private final IdentityTable<TransferHistory> biographies = new IdentityTable<>();

  /** The mirrors that have device memory, from the least recently used. */
  private final Set<MappedArray> stocked = new LinkedHashSet<>();

  private volatile @Nullable Connection connection;
  private @Nullable Thread reaper;
  private long lastId;

  /** The mirrors whose arrays were collected since the last quiet spell. */
  private volatile long burials;

  MemoryManager(Config config, Log log, HeapHeadroom headroom) {
    this.headroom = headroom;
    this.config = config;
    this.log = log;
    coherence = new Coherence(this, log);
  }

  /** Frees what collected arrays and ended mirrors have left. Needs the lock, and room. */
  void releaseCollected() {
    eviction.catchUp();
    for (Reference<?> grave = collectedRows.poll(); grave != null; grave = collectedRows.poll()) {
      ((IdentityTable.Entry) grave).collected();
    }
  }

  void locked(Runnable action) {
    boolean outermost = !Thread.holdsLock(this);
    synchronized (this) {
      if (outermost) {
        releaseCollected();
      }
      action.run();
    }
  }

  ReferenceQueue<Object> collectedRows() {
    return collectedRows;
  }

  /** Whether a launch has happened or is sure to, so that it pays to follow arrays beforehand. */
  boolean expectsLaunches() {
    return connection != null
        || (config.when() == Config.When.ALWAYS && config.backend() != Config.Backend.THREADS);
  }

  boolean isConnected() {
    return connection != null;
  }

  boolean launchesAlways() {
    return config.when() == Config.When.ALWAYS;
  }

  /** Makes a device the one in use. There is one at a time. */
  void connect(Device device, String site) {
    connect(device, null, site);
  }

  long limitOn(Device device) {
    return config.deviceMemory().bytes(device.info().memoryBytes());
  }

  /** The same, with a bus that has been made for it. */
  void connect(Device device, @Nullable SectionTransfers prepared, String site) {
    Connection old = connection;
    if (old != null && old.bus().device() == device) {
      return;
    }
    disconnect(site, "another device took over");
    long limit = limitOn(device);
    SectionTransfers bus = prepared != null ? prepared : new SectionTransfers(device, limit);
    BufferPool pool = new BufferPool(device, limit, log);
    connection =
        new Connection(
            bus, pool, new EarlyDownloads(this, bus), new DoubleBuffer(coherence, bus, pool));
    reaper = Daemons.of("updraft-reaper", this::releaseUnreachable);
    reaper.start();
  }

  /** Brings everything home, and gives all memory back to the device. */
  void disconnect(String site, String why) {
    Connection old = connection;
    if (old != null) {
      evictAll(site, why);
      eviction.catchUp();
      eviction.disconnect();
      connection = null;
      Objects.requireNonNull(reaper).interrupt();
      old.doubleBuffer().release(site);
      old.pool().trim(0, site);
      old.returns().close();
      old.bus().close();
    }
  }

  /** Needs no lock. */
  boolean fits(List<ArrayUse> uses, long scratchBytes) {
    Connection current = connection;
    long total = scratchBytes;
    for (ArrayUse use : uses) {
      long bytes = use.hull().size() * use.array().element().bytes();
      if (current == null || !current.pool().allows(bytes)) {
        return false;
      }
      total += bytes + (use.isMasked() ? use.hull().size() : 0);
    }
    return current != null && total <= current.pool().limit() / 8 * 7;
  }

  SectionTransfers bus() {
    return Objects.requireNonNull(connection).bus();
  }

  EarlyDownloads returns() {
    return Objects.requireNonNull(connection).returns();
  }

  DoubleBuffer doubleBuffer() {
    return Objects.requireNonNull(connection).doubleBuffer();
  }

  /** Needs no lock. */
  @Nullable OverlapTimes overlapTimesOf(String site) {
    Connection current = connection;
    return current == null ? null : current.returns().paceOf(site);
  }

  BufferPool pool() {
    return Objects.requireNonNull(connection).pool();
  }

  TransferHistory historyOf(Object array) {
    if (!log.recording()) {
      return new TransferHistory(array, 0, biographies, null);
    }
    TransferHistory history = biographies.find(array);
    if (history == null) {
      history = new TransferHistory(array, ++lastId, biographies, collectedRows);
      biographies.add(history);
    }
    return history;
  }

  /**
   * Gives a mirror device memory for a range, and keeps what it has.
   *
   * @param tightly no more than it takes
   */
  void allocate(MappedArray mapped, IndexSet range, boolean tightly, String site) {
    stocked.remove(mapped);
    try {
      if (!mapped.window.containsAll(range)) {
        widen(mapped, range, tightly, site);
      }
    } finally {
      if (mapped.data != null) {
        stocked.add(mapped);
      }
    }
  }

  /** Gives a stocked mirror a mask. */
  void allocateMask(MappedArray mapped, String site) {
    if (mapped.mask == null) {
      mapped.mask = take(mapped.window.size(), site);
    }
  }

  /** Takes memory, for which mirrors that are not pinned may have to go home. */
  BufferPool.Block take(long bytes, String site) {
    return take(bytes, null, false, site);
  }

  private BufferPool.Block take(long bytes, @Nullable String array, boolean tightly, String site) {
    BufferPool pool = pool();
    if (!pool.hasRoom(bytes) && pool.allows(bytes)) {
      // Small arrays make room for several of their kind, so that the pool has sizes to offer.
      makeRoom(bytes < pool.limit() / 256 ? 16 * bytes : bytes, site);
    }
    if (!pool.hasRoom(bytes)) {
      throw new OutOfDeviceMemory();
    }
    return pool.take(bytes, array, tightly, site);
  }

  private void makeRoom(long bytes, String site) {
    doubleBuffer().release(site);
    while (!pool().hasRoom(bytes)) {
      MappedArray oldest =
          stocked.stream().filter(mapped -> !mapped.pinned).findFirst().orElse(null);
      if (oldest == null) {
        return;
      }
      evict(oldest, site, "device-memory was full, and it had been used least recently");
    }
  }

  /** Takes the memory of a mirror whose arrays are gone. */
  void discard(MappedArray mapped) {
    if (mapped.data != null) {
      burials = burials + 1;
      release(mapped, COLLECTOR, burials <= FEW_BURIALS);
    }
  }

  /** Brings a mirror home and takes its memory. Throws a DeviceException if it cannot come. */
  void evict(MappedArray mapped, String site, String why) {
    coherence.fetch(mapped, mapped.all(), site, why);
    mapped.history.lostCopy(site, why);
    release(mapped, site, false);
  }

  /** Empties the device, for all threads. */
  void evictAll(String site, String why) {
    List<MappedArray> all = List.copyOf(stocked);
    coherence.updateHost(all, site, why);
    all.forEach(mapped -> evict(mapped, site, why));
  }

  /**
   * Takes a mirror's memory, with whatever is in it.
   *
   * @param forGood the memory goes back to the device and not to the pool
   */
  void release(MappedArray mapped, String site, boolean forGood) {
    if (mapped.data != null) {
      returns().settle();
    }
    mapped.dirty = IndexSet.EMPTY;
    mapped.marked = IndexSet.EMPTY;
    mapped.valid = IndexSet.EMPTY;
    mapped.window = IndexSet.EMPTY;
    stocked.remove(mapped);
    BufferPool.Block data = mapped.data;
    BufferPool.Block mask = mapped.mask;
    mapped.data = null;
    mapped.mask = null;
    giveBack(data, site, forGood);
    giveBack(mask, site, forGood);
  }

  private void giveBack(BufferPool.@Nullable Block block, String site, boolean forGood) {
    if (block != null && forGood) {
      pool().free(block, site);
    } else if (block != null) {
      pool().give(block, site);
    }
  }

  private void widen(MappedArray mapped, IndexSet range, boolean tightly, String site) {
    returns().settle();
    int width = mapped.element.bytes();
    IndexSet kept = IndexSets.hull(mapped.valid, mapped.marked);
    IndexSet needed = IndexSets.hull(kept, range);
    IndexSet roomy = withSlack(mapped, needed);
    // A generous window is worth neither an eviction nor the room of the launch's other arrays.
    IndexSet window = !tightly && pool().hasRoom(2 * roomy.size() * width) ? roomy : needed;
    BufferPool.Block data = take(window.size() * width, mapped.name, tightly, site);
    BufferPool.Block mask = null;
    try {
      carry(mapped.data, mapped.window, data, window, kept, width);
      if (!mapped.marked.isEmpty()) {
        mask = take(window.size(), site);
        carry(mapped.mask, mapped.window, mask, window, IndexSets.hull(mapped.marked), 1);
      }
    } catch (RuntimeException e) {
      giveBack(data, site, false);
      giveBack(mask, site, false);
      throw e;
    }
    BufferPool.Block oldData = mapped.data;
    BufferPool.Block oldMask = mapped.mask;
    mapped.data = data;
    mapped.mask = mask;
    mapped.window = window;
    giveBack(oldData, site, false);
    giveBack(oldMask, site, false);
  }

  /** A window that a loop which creeps along an array will outgrow only a few times. */
  private static IndexSet withSlack(MappedArray mapped, IndexSet needed) {
    if (needed.size() >= mapped.length() / 2) {
      return mapped.all();
    }
    long margin = mapped.window.isEmpty() ? 0 : needed.size() / 2;
    long from = Math.max(0, needed.first() - margin) / ALIGNMENT * ALIGNMENT;
    return IndexSet.range(from, Math.min(mapped.length(), needed.end() + margin));
  }

  private void carry(
      BufferPool.@Nullable Block from,
      IndexSet oldWindow,
      BufferPool.Block to,
      IndexSet window,
      IndexSet range,
      int width) {
    if (from != null && !range.isEmpty()) {
      long source = (range.first() - oldWindow.first()) * width;
      long target = (range.first() - window.first()) * width;
      bus().device().copy(from.buffer(), source, to.buffer(), target, range.size() * width);
    }
  }

  private void endChurn() {
    if (burials > FEW_BURIALS && connection != null) {
      pool().trim(0, COLLECTOR);
    }
    burials = 0;
  }

  /** Frees the memory of collected arrays while the program makes no launch. */
  private void releaseUnreachable() {
    try {
      while (true) {
        long before = burials;
        Reference<?> grave = collectedRows.remove(QUIET_MILLIS);
        while ((grave != null || before > 0) && !headroom.hasRoom()) {
          Thread.sleep(QUIET_MILLIS);
        }
        if (grave != null) {
          locked(((IdentityTable.Entry) grave)::collected);
        } else if (before > 0 && burials == before) {
          locked(this::endChurn);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
