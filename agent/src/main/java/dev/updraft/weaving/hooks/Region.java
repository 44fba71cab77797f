package dev.updraft.weaving.hooks;

import dev.updraft.residency.Scope;
import dev.updraft.weaving.gate.RegionRun;
import org.jspecify.annotations.Nullable;

/** The state that a method and the callees that joined it share, on their one thread. */
final class Region {
  /** Whether the scope knows of any array. */
  boolean holding;

  /** Whether it is {@link #holding} or follows fresh arrays. */
  boolean busy;

  /** Iterations of host loops that have run in a context since the last launch. */
  long guardedIterations;

  private final String name;
  private @Nullable RegionRun run;

  Handoff.@Nullable Note displaced;

  private final WeavingEnvironment environment;
  private @Nullable Scope scope;
  private @Nullable FreshArrays fresh;
  private long launches;
  private long chargedNanos;

  Region(WeavingEnvironment environment, String name) {
    this.name = name;
    this.environment = environment;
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

  /** Follows whatever may have made data resident or sent it home. */
  void refresh() {
    holding = scope != null && (!scope.ownsNothing() || (fresh != null && fresh.anyTold()));
    busy = holding || (fresh != null && !fresh.isEmpty());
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
      fresh.tell(scope());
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

  /** Code without guards may pass on any of the fresh arrays. */
  void releaseFresh() {
    if (fresh != null) {
      fresh.releaseAll(scope);
      refresh();
    }
  }

  /** Code without guards is about to touch arrays that cannot be named. */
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

  /** Whether the scope must hear of this store even if the array is not on the device. */
  boolean written(@Nullable Object array) {
    return fresh != null && array != null && fresh.written(array);
  }

  void escape(Object array) {
    if (fresh != null) {
      fresh.escape(array, scope);
    }
    if (holding) {
      scope().escaped(array);
    }
    refresh();
  }

  void passBack(@Nullable Object value, RegionFrame from, RegionFrame to) {
    if (fresh != null && value != null && ArrayShapes.canReside(value)) {
      fresh.passBack(value, from, to, scope);
    }
  }

  /** Stops following an array that only woven frames have seen. False if it is not one. */
  boolean handOver(Object array) {
    if (fresh == null || !fresh.contains(array)) {
      return false;
    }
    fresh.handOver(array, scope);
    refresh();
    return true;
  }

  /** What a frame made and still has to itself dies with it. */
  void discardDead(RegionFrame frame) {
    if (fresh != null) {
      fresh.discardDead(frame, scope);
      refresh();
    }
  }
}
