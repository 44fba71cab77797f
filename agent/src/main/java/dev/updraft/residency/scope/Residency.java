package dev.updraft.residency.scope;

import dev.updraft.backend.Device;
import dev.updraft.config.Config;
import dev.updraft.log.Log;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.BufferView;
import dev.updraft.residency.LaunchOutcome;
import dev.updraft.residency.Promise;
import dev.updraft.support.HeapHeadroom;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** Runs kernels on the program's arrays. Any threads may call it, each with a scope of its own. */
public final class Residency implements AutoCloseable {
  /** After so many launches one waits, so that the driver's queue cannot grow without end. */
  private static final int MOST_QUEUED = 512;

  /** Below this in either direction, the launches of the chunks cost more than they save. */
  private static final long LEAST_OVERLAPPED_BYTES = 32 << 20;

  private static final int MOST_SITES = 4096;
  private static final String NO_REGION = "the loop ran outside any region";

  final MemoryManager memoryManager;
  final DataLifetimes lifetimes;

  /** The sites of which the device has confirmed a launch. */
  private final Set<String> proven = new HashSet<>();

  /**
   * Off unless asked for: where the host's memory is the limit, trying costs more than it saves.
   */
  private final boolean overlaps;

  private int queued;
  private boolean closed;

  public Residency(Config config, Log log) {
    this(config, log, Boolean.getBoolean("updraft.overlap"), new HeapHeadroom());
  }

  Residency(Config config, Log log, boolean overlaps, HeapHeadroom headroom) {
    this.overlaps = overlaps;
    memoryManager = new MemoryManager(config, log, headroom);
    lifetimes = new DataLifetimes(memoryManager);
  }

  /**
   * Does the slow parts of a device's first launch, on a thread that nothing waits for: it compiles
   * and pins.
   */
  public void prepare(Device device) {
    SectionTransfers bus = new SectionTransfers(device, memoryManager.limitOn(device));
    bus.transfers().pinAll();
    bus.packer().compile();
    synchronized (memoryManager) {
      if (!closed) {
        memoryManager.connect(device, bus, "");
      }
    }
  }

  /** The scope of a region that a thread enters. */
  public Scope newScope() {
    return new Scope(this, true);
  }

  /** A scope for a loop outside any region: each launch brings home what it wrote. */
  public Scope noRegion() {
    return new Scope(this, false);
  }

  /**
   * Puts the arrays on the device and runs the work. Within a region, what it wrote stays there.
   *
   * @param mayFault the work may return false, and must then be undone
   * @throws DeviceLostError if the device failed with the only copy of some elements
   */
  public LaunchOutcome launch(
      Device device,
      Scope scope,
      String site,
      List<ArrayUse> uses,
      boolean mayFault,
      KernelWork work) {
    boolean outermost = !Thread.holdsLock(memoryManager);
    synchronized (memoryManager) {
      if (closed) {
        return LaunchOutcome.FAILED;
      } else if (!memoryManager.headroom.hasRoom()) {
        return LaunchOutcome.HEAP_FULL;
      } else if (outermost) {
        memoryManager.releaseCollected();
      }
      memoryManager.connect(device, site);
      scope.launched(site);
      // A kernel that the device cannot run shows at its first launch, while that can be undone.
      boolean waits = !scope.isRegion() || !proven.contains(site) || ++queued >= MOST_QUEUED;
      long start = System.nanoTime();
      try {
        LaunchOutcome outcome =
            new MappedLaunch(memoryManager, lifetimes, scope, site)
                .run(uses, mayFault, waits, work);
        memoryManager.returns().took(site, System.nanoTime() - start, false);
        if (outcome == LaunchOutcome.DONE && waits) {
          confirmed(site);
        } else if (outcome != LaunchOutcome.DONE && !scope.isRegion()) {
          hostAccess(scope, site, uses);
        }
        return outcome;
      } finally {
        if (!scope.isRegion()) {
          scope.leave(site, NO_REGION);
        }
      }
    }
  }

  /**
   * Whether a loop had better run as chunks, so that its results go home while later inputs arrive:
   * if there is much of both, the host wanted its last results before any other loop did, and it
   * has not proved slower. To be asked once for each launch.
   */
  public boolean paysToOverlap(Scope scope, String site, List<ArrayUse> uses) {
    OverlapTimes overlapTimes =
        overlaps && scope.isRegion() ? memoryManager.overlapTimesOf(site) : null;
    if (overlapTimes == null) {
      return false;
    }
    long written = 0;
    for (ArrayUse use : uses) {
      written += use.mustWrite().size() * use.array().element().bytes();
    }
    Traffic traffic = written < LEAST_OVERLAPPED_BYTES ? null : Traffic.of(scope, uses);
    if (traffic == null || Math.min(traffic.up(), traffic.down()) < LEAST_OVERLAPPED_BYTES) {
      overlapTimes.start(0);
      return false;
    }
    overlapTimes.start(traffic.up() + traffic.down());
    return overlapTimes.favoursOverlap();
  }

  /**
   * Runs the launches of a loop's chunks, and brings home what each writes beside the next.
   *
   * @param uses of the whole loop
   * @return false, and runs nothing, if the device has no room for them
   */
  public boolean overlap(Scope scope, String site, List<ArrayUse> uses, Runnable chunks) {
    synchronized (memoryManager) {
      memoryManager.releaseCollected();
      if (closed || !new MappedLaunch(memoryManager, lifetimes, scope, site).reserve(uses)) {
        return false;
      }
      long start = System.nanoTime();
      memoryManager.returns().during(chunks);
      memoryManager.returns().took(site, System.nanoTime() - start, true);
      return true;
    }
  }

  /** Makes the host ready to run a loop itself, without guards. */
  public void hostAccess(Scope scope, String site, List<ArrayUse> uses) {
    if (scope.isIdle() || !scope.hasRoomOrEvacuates(site)) {
      return;
    }
    ScopeGuards guards = scope.guards();
    for (ArrayUse use : uses) {
      scope.visibleArrays.forEachPart(
          use.array(), use.copyIn(), (mapped, part) -> guards.read(mapped, part, site));
      scope.visibleArrays.forEachPart(
          use.array(), use.mayWrite(), (mapped, part) -> guards.write(mapped, part, site));
    }
  }

  /** An estimate, which waits for no other thread. */
  public Traffic bytesToMove(Scope scope, List<ArrayUse> uses) {
    return Traffic.of(scope, uses);
  }

  /** Whether the device in use could hold the arrays of a launch, with some room to spare. */
  public boolean fits(List<ArrayUse> uses, long scratchBytes) {
    return memoryManager.fits(uses, scratchBytes);
  }

  /** Brings home the arrays that are kept under a promise, and keeps them no longer. */
  public void revoke(Promise promise, String site, String why) {
    lifetimes.revoke(promise, site, why);
  }

  /** Brings everything home and frees its device memory. Later launches fail. */
  @Override
  public void close() {
    memoryManager.locked(
        () -> {
          closed = true;
          memoryManager.disconnect("detach", "the agent was detached");
        });
  }

  /** Runs a copy or a fill like a launch, on the device that is in use. */
  boolean runBulk(
      Scope scope,
      String site,
      List<ArrayUse> uses,
      BiConsumer<List<BufferView>, MappedLaunch> work) {
    synchronized (memoryManager) {
      memoryManager.releaseCollected();
      if (closed || !scope.isRegion()) {
        return false;
      }
      scope.launched(site);
      boolean waits = ++queued >= MOST_QUEUED;
      queued = waits ? 0 : queued;
      MappedLaunch launch = new MappedLaunch(memoryManager, lifetimes, scope, site);
      KernelWork queueing =
          (placements, workspace) -> {
            work.accept(placements, launch);
            return true;
          };
      return launch.run(uses, false, waits, queueing) == LaunchOutcome.DONE;
    }
  }

  private void confirmed(String site) {
    queued = 0;
    if (proven.size() >= MOST_SITES) {
      proven.clear();
    }
    proven.add(site);
  }
}
