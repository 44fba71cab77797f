package dev.updraft.weaving.hooks;

import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.gate.RegionRun;
import org.jspecify.annotations.Nullable;

/** The state that a method and the callees that joined it share, on their one thread. */
final class Region {
  private static final int PROBED_PATHS = 64;

  /** Whether the scope knows of any array. */
  boolean hasDeviceData;

  /**
   * Whether the region is {@link #hasDeviceData} or tracks fresh arrays, so that guards have work
   * to do.
   */
  boolean busy;

  /** Iterations of host loops that have run in a context since the last launch. */
  long guardedIterations;

  private final String name;
  private @Nullable RegionRun run;

  Handoff.@Nullable Offer displaced;

  private final WeavingEnvironment environment;
  private @Nullable Scope scope;
  private @Nullable FreshArrays fresh;
  private long @Nullable [] probed;
  private boolean hasProbed;
  private long launches;
  private long chargedNanos;

  Region(WeavingEnvironment environment, String name) {
    this.name = name;
    this.environment = environment;
  }

  /** Whether the stack has been found to have room for a launch at the end of a path of calls. */
  boolean hasStackAt(long path) {
    return probed != null && probed[slotOf(path)] == path;
  }

  void foundStackAt(long path) {
    // Many regions make one launch, and would gain nothing from a table.
    if (probed == null && hasProbed) {
      try {
        probed = new long[PROBED_PATHS];
      } catch (OutOfMemoryError e) {
        return;
      }
    }
    hasProbed = true;
    if (probed != null) {
      probed[slotOf(path)] = path;
    }
  }

  private static int slotOf(long path) {
    return Long.hashCode(path) & (PROBED_PATHS - 1);
  }

  RegionRun run() {
    if (run == null) {
      run = new RegionRun(name);
    }
    return run;
  }

  Scope scope() {
    if (scope == null) {
      scope = environment.residency.newScope();
    }
    return scope;
  }

  /**
   * Recomputes the flags. It must be called after anything that may have changed which data is
   * resident.
   */
  void refresh() {
    hasDeviceData =
        scope != null && (!scope.ownsNothing() || (fresh != null && fresh.anyRegistered()));
    busy = hasDeviceData || (fresh != null && !fresh.isEmpty());
    if (scope != null && scope.launches() != launches) {
      launches = scope.launches();
      charge();
      guardedIterations = 0;
    }
    if (busy) {
      Thresholds.enableGuards();
    }
  }

  /**
   * Tells the placement policy what keeping data on the device has cost the host since it was last
   * told.
   */
  private void charge() {
    long total = scope == null ? 0 : scope.waitedNanos();
    if (total != chargedNanos) {
      environment.offloader.charge(name, total - chargedNanos);
      chargedNanos = total;
    }
  }

  /** Waits for the kernels that are still queued, and leaves their results on the device. */
  void awaitKernels() {
    if (scope != null) {
      scope.awaitKernels();
    }
  }

  Scope beforeLaunch(String site) {
    charge();
    scope().acquire(environment.classes.initialisersSeen(), site);
    if (fresh != null) {
      fresh.registerWith(scope());
    }
    return scope();
  }

  /** Ends the residency of every array that unguarded code can reach. */
  void sync(String site, String why) {
    if (scope != null) {
      scope.sync(site, why);
      refresh();
    }
  }

  /** Downloads every array that another thread can reach, and keeps it on the device too. */
  void publish(String site, String why) {
    if (scope != null) {
      scope.release(site, why);
      refresh();
    }
  }

  /** Treats all fresh arrays as escaped, because code without guards may pass any of them on. */
  void releaseFresh() {
    if (fresh != null) {
      fresh.releaseAll(scope);
      refresh();
    }
  }

  /**
   * Returns all data to the host, because code without guards is about to touch arrays that are not
   * known beforehand.
   */
  void releaseAll(boolean promisedToo, String site) {
    releaseFresh();
    if (promisedToo) {
      scope().touchAll(true, site);
    } else if (scope != null) {
      scope.touchOwn(site);
    }
    sync(site, HostLoop.ON_THE_HOST);
  }

  String lastLaunchOr(String site) {
    String last = scope == null ? null : scope.lastLaunch();
    return last == null ? site : last;
  }

  void close(String site) {
    if (displaced != null) {
      displaced.restore();
    }
    if (scope != null) {
      scope.close(site);
      charge();
    }
  }

  void allocated(Object array, boolean zero, RegionFrame frame) {
    if (fresh == null) {
      fresh = new FreshArrays();
    }
    fresh.add(array, zero, frame, scope);
    busy = true;
    Thresholds.enableGuards();
  }

  /**
   * Records a store, and returns whether the scope must be told of it even if the array is not on
   * the device.
   */
  boolean written(@Nullable Object array) {
    return fresh != null && array != null && fresh.written(array);
  }

  void escape(Object array) {
    if (fresh != null) {
      fresh.escape(array, scope);
    }
    if (hasDeviceData) {
      scope().allocations().escaped(array);
    }
    refresh();
  }

  void passBack(@Nullable Object value, RegionFrame from, RegionFrame to) {
    if (fresh != null && value != null && ArrayShapes.canReside(value)) {
      fresh.passBack(value, from, to, scope);
    }
  }

  /** Stops tracking a fresh array, and returns false if the array is not one. */
  boolean handOver(Object array) {
    if (fresh == null || !fresh.contains(array)) {
      return false;
    }
    fresh.handOver(array, scope);
    refresh();
    return true;
  }

  /**
   * Discards the arrays that a frame has allocated and that have not escaped, since they die with
   * it.
   */
  void discardDead(RegionFrame frame) {
    if (fresh != null) {
      fresh.discardDead(frame, scope);
      refresh();
    }
  }
}
