package dev.updraft.residency;

import dev.updraft.backend.Daemons;
import dev.updraft.backend.Device;
import dev.updraft.config.Config;
import dev.updraft.log.Log;
import dev.updraft.section.IndexSet;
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
final class Warehouse {
  /** The site of what happens because an array was collected. */
  static final String COLLECTOR = "garbage collector";

  /** The limit leaves no room for a launch. */
  static final class Full extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Full() {
      super(null, null, false, false);
    }
  }

  private record Connection(Bus bus, Pool pool, EarlyReturns returns, Landing landing) {}

  /** Windows start at multiples of this, which keeps a kernel's accesses aligned. */
  private static final long ALIGNMENT = 64;

  /** A program that loses more arrays in a row will make new ones, which can have their memory. */
  private static final int FEW_BURIALS = 64;

  private static final long QUIET_MILLIS = 2000;

  final Shelf shared = new Shelf(this);
  final Evacuation evacuation = new Evacuation(this);
  final Headroom headroom;
  final Courier courier;
  final Log log;

  private final Config config;
  private final ReferenceQueue<Object> graves = new ReferenceQueue<>();
  private final IdentityTable<Biography> biographies = new IdentityTable<>();

  /** The mirrors that have device memory, from the least recently used. */
  private final Set<Mirror> stocked = new LinkedHashSet<>();

  private volatile @Nullable Connection connection;
  private @Nullable Thread reaper;
  private long lastId;

  /** The mirrors whose arrays were collected since the last quiet spell. */
  private volatile long burials;

  Warehouse(Config config, Log log, Headroom headroom) {
    this.headroom = headroom;
    this.config = config;
    this.log = log;
    courier = new Courier(this, log);
  }

  /** Frees what collected arrays and ended mirrors have left. Needs the lock, and room. */
  void tidy() {
    evacuation.catchUp();
    for (Reference<?> grave = graves.poll(); grave != null; grave = graves.poll()) {
      ((IdentityTable.Entry) grave).collected();
    }
  }

  void locked(Runnable action) {
    boolean outermost = !Thread.holdsLock(this);
    synchronized (this) {
      if (outermost) {
        tidy();
      }
      action.run();
    }
  }

  ReferenceQueue<Object> graves() {
    return graves;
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
  void connect(Device device, @Nullable Bus prepared, String site) {
    Connection old = connection;
    if (old != null && old.bus().device() == device) {
      return;
    }
    disconnect(site, "another device took over");
    long limit = limitOn(device);
    Bus bus = prepared != null ? prepared : new Bus(device, limit);
    Pool pool = new Pool(device, limit, log);
    connection =
        new Connection(bus, pool, new EarlyReturns(this, bus), new Landing(courier, bus, pool));
    reaper = Daemons.of("updraft-reaper", this::reap);
    reaper.start();
  }

  /** Brings everything home, and gives all memory back to the device. */
  void disconnect(String site, String why) {
    Connection old = connection;
    if (old != null) {
      evictAll(site, why);
      evacuation.catchUp();
      evacuation.disconnect();
      connection = null;
      Objects.requireNonNull(reaper).interrupt();
      old.landing().release(site);
      old.pool().trim(0, site);
      old.returns().close();
      old.bus().close();
    }
  }

  /** Needs no lock. */
  boolean fits(List<Use> uses, long scratchBytes) {
    Connection current = connection;
    long total = scratchBytes;
    for (Use use : uses) {
      long bytes = use.hull().size() * use.array().element().bytes();
      if (current == null || !current.pool().allows(bytes)) {
        return false;
      }
      total += bytes + (use.isMasked() ? use.hull().size() : 0);
    }
    return current != null && total <= current.pool().limit() / 8 * 7;
  }

  Bus bus() {
    return Objects.requireNonNull(connection).bus();
  }

  EarlyReturns returns() {
    return Objects.requireNonNull(connection).returns();
  }

  Landing landing() {
    return Objects.requireNonNull(connection).landing();
  }

  /** Needs no lock. */
  @Nullable Pace paceOf(String site) {
    Connection current = connection;
    return current == null ? null : current.returns().paceOf(site);
  }

  Pool pool() {
    return Objects.requireNonNull(connection).pool();
  }

  Biography biographyOf(Object array) {
    if (!log.recording()) {
      return new Biography(array, 0, biographies, null);
    }
    Biography biography = biographies.find(array);
    if (biography == null) {
      biography = new Biography(array, ++lastId, biographies, graves);
      biographies.add(biography);
    }
    return biography;
  }

  /**
   * Gives a mirror device memory for a range, and keeps what it has.
   *
   * @param tightly no more than it takes
   */
  void stock(Mirror mirror, IndexSet range, boolean tightly, String site) {
    stocked.remove(mirror);
    try {
      if (!mirror.window.containsAll(range)) {
        widen(mirror, range, tightly, site);
      }
    } finally {
      if (mirror.data != null) {
        stocked.add(mirror);
      }
    }
  }

  /** Gives a stocked mirror a mask. */
  void stockMask(Mirror mirror, String site) {
    if (mirror.mask == null) {
      mirror.mask = take(mirror.window.size(), site);
    }
  }

  /** Takes memory, for which mirrors that are not pinned may have to go home. */
  Pool.Block take(long bytes, String site) {
    return take(bytes, null, false, site);
  }

  private Pool.Block take(long bytes, @Nullable String array, boolean tightly, String site) {
    Pool pool = pool();
    if (!pool.hasRoom(bytes) && pool.allows(bytes)) {
      // Small arrays make room for several of their kind, so that the pool has sizes to offer.
      makeRoom(bytes < pool.limit() / 256 ? 16 * bytes : bytes, site);
    }
    if (!pool.hasRoom(bytes)) {
      throw new Full();
    }
    return pool.take(bytes, array, tightly, site);
  }

  private void makeRoom(long bytes, String site) {
    landing().release(site);
    while (!pool().hasRoom(bytes)) {
      Mirror oldest = stocked.stream().filter(mirror -> !mirror.pinned).findFirst().orElse(null);
      if (oldest == null) {
        return;
      }
      evict(oldest, site, "device-memory was full, and it had been used least recently");
    }
  }

  /** Takes the memory of a mirror whose arrays are gone. */
  void bury(Mirror mirror) {
    if (mirror.data != null) {
      burials = burials + 1;
      release(mirror, COLLECTOR, burials <= FEW_BURIALS);
    }
  }

  /** Brings a mirror home and takes its memory. Throws a DeviceException if it cannot come. */
  void evict(Mirror mirror, String site, String why) {
    courier.fetch(mirror, mirror.all(), site, why);
    mirror.biography.lostCopy(site, why);
    release(mirror, site, false);
  }

  /** Empties the device, for all threads. */
  void evictAll(String site, String why) {
    List<Mirror> all = List.copyOf(stocked);
    courier.bringHome(all, site, why);
    all.forEach(mirror -> evict(mirror, site, why));
  }

  /**
   * Takes a mirror's memory, with whatever is in it.
   *
   * @param forGood the memory goes back to the device and not to the pool
   */
  void release(Mirror mirror, String site, boolean forGood) {
    if (mirror.data != null) {
      returns().settle();
    }
    mirror.dirty = IndexSet.EMPTY;
    mirror.marked = IndexSet.EMPTY;
    mirror.valid = IndexSet.EMPTY;
    mirror.window = IndexSet.EMPTY;
    stocked.remove(mirror);
    Pool.Block data = mirror.data;
    Pool.Block mask = mirror.mask;
    mirror.data = null;
    mirror.mask = null;
    giveBack(data, site, forGood);
    giveBack(mask, site, forGood);
  }

  private void giveBack(Pool.@Nullable Block block, String site, boolean forGood) {
    if (block != null && forGood) {
      pool().free(block, site);
    } else if (block != null) {
      pool().give(block, site);
    }
  }

  private void widen(Mirror mirror, IndexSet range, boolean tightly, String site) {
    returns().settle();
    int width = mirror.element.bytes();
    IndexSet kept = Sets.hull(mirror.valid, mirror.marked);
    IndexSet needed = Sets.hull(kept, range);
    IndexSet roomy = roomy(mirror, needed);
    // A generous window is worth neither an eviction nor the room of the launch's other arrays.
    IndexSet window = !tightly && pool().hasRoom(2 * roomy.size() * width) ? roomy : needed;
    Pool.Block data = take(window.size() * width, mirror.name, tightly, site);
    Pool.Block mask = null;
    try {
      carry(mirror.data, mirror.window, data, window, kept, width);
      if (!mirror.marked.isEmpty()) {
        mask = take(window.size(), site);
        carry(mirror.mask, mirror.window, mask, window, Sets.hull(mirror.marked), 1);
      }
    } catch (RuntimeException e) {
      giveBack(data, site, false);
      giveBack(mask, site, false);
      throw e;
    }
    Pool.Block oldData = mirror.data;
    Pool.Block oldMask = mirror.mask;
    mirror.data = data;
    mirror.mask = mask;
    mirror.window = window;
    giveBack(oldData, site, false);
    giveBack(oldMask, site, false);
  }

  /** A window that a loop which creeps along an array will outgrow only a few times. */
  private static IndexSet roomy(Mirror mirror, IndexSet needed) {
    if (needed.size() >= mirror.length() / 2) {
      return mirror.all();
    }
    long margin = mirror.window.isEmpty() ? 0 : needed.size() / 2;
    long from = Math.max(0, needed.first() - margin) / ALIGNMENT * ALIGNMENT;
    return IndexSet.range(from, Math.min(mirror.length(), needed.end() + margin));
  }

  private void carry(
      Pool.@Nullable Block from,
      IndexSet oldWindow,
      Pool.Block to,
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
  private void reap() {
    try {
      while (true) {
        long before = burials;
        Reference<?> grave = graves.remove(QUIET_MILLIS);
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
