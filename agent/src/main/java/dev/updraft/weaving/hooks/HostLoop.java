package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.LiveValues;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a loop that runs on the host may do without its guards, and so at its original
 * speed. It may once nothing that it touches is on the device. Until then it moves single elements,
 * for as long as its guards have cost less than moving everything would.
 */
final class HostLoop {
  static final String ON_THE_HOST = "a long loop runs on the host";

  /** Guarded iterations that are always paid for, and the bytes that each further one must save. */
  private static final int FREE_ITERATIONS = 512;

  private static final int BYTES_PER_ITERATION = 2048;

  private final String site;
  private final int loopIndex;
  private final List<HookPoint> inside = new ArrayList<>();
  private boolean leaks;
  private volatile @Nullable LoopArrays arrays;

  HostLoop(String site, int loopIndex) {
    this.site = site;
    this.loopIndex = loopIndex;
  }

  /** The loop holds an instruction that may end residency. */
  void add(HookPoint point) {
    inside.add(point);
  }

  /** The loop may pass an array on. */
  void markLeaking() {
    leaks = true;
  }

  /**
   * Whether so many guarded iterations would cost more than bringing all of a region's data home.
   */
  static boolean outlastsGuards(long iterations, Region region) {
    return iterations > FREE_ITERATIONS
        && iterations > region.scope().heldBytes() / BYTES_PER_ITERATION;
  }

  /**
   * Makes the host ready for the rest of the loop to run without guards, or returns false if it
   * should keep them.
   *
   * @param hasGuards false if the loop has no version with guards
   */
  boolean prepare(RegionFrame frame, LiveValues locals, boolean hasGuards) {
    try {
      return releaseArrays(frame, locals, hasGuards);
    } catch (OutOfMemoryError e) {
      // Guards need no heap, and neither does bringing everything home.
      if (!hasGuards) {
        frame.region.releaseAll(frame.watchful, site);
      }
      return !hasGuards;
    }
  }

  private boolean releaseArrays(RegionFrame frame, LiveValues locals, boolean hasGuards) {
    Region region = frame.region;
    boolean opaque = frame.seesDevice() && isOpaque(frame.method.environment);
    if (hasGuards && frame.watchful && (opaque || leaks)) {
      // A promise could put data back on the device while the loop runs.
      return false;
    }
    LoopArrays touched = arrays(frame.method);
    boolean unsettled = opaque || leaks || !touched.areKnown();
    if (hasGuards && unsettled && frame.seesDevice() && !hasPaidForAll(region)) {
      return false;
    }
    if (!touched.areKnown()) {
      region.releaseAll(frame.watchful, site);
      return true;
    }
    boolean[] ready = {true};
    touched.forEach(
        locals,
        (array, writes) -> ready[0] &= array == null || release(frame, array, writes, hasGuards));
    if (ready[0] && unsettled) {
      if (leaks) {
        region.releaseFresh();
      }
      region.sync(site, ON_THE_HOST);
    }
    return ready[0];
  }

  /** False if the array is on the device, and had better stay there for now. */
  private boolean release(RegionFrame frame, Object array, boolean writes, boolean hasGuards) {
    Region region = frame.region;
    boolean takenForZeros = writes && region.written(array);
    if (!frame.seesDevice()) {
      return true;
    }
    if (region.scope().holds(array)) {
      if (hasGuards && !isSpent(region, ArrayShapes.elements(array) * Float.BYTES)) {
        return false;
      }
    } else if (!takenForZeros) {
      return true;
    }
    if (writes) {
      region.scope().writeAll(array, site);
    } else {
      region.scope().readAll(array, site);
    }
    return true;
  }

  private LoopArrays arrays(WovenMethod method) {
    LoopArrays known = arrays;
    if (known == null) {
      if (!method.environment.mayWork()) {
        return LoopArrays.unknown();
      }
      known = LoopArrays.of(method, loopIndex);
      arrays = known;
    }
    return known;
  }

  /** Asking for the size takes a lock, so the first iterations do not. */
  private static boolean hasPaidForAll(Region region) {
    return region.guardedIterations >= FREE_ITERATIONS
        && isSpent(region, region.scope().heldBytes());
  }

  private static boolean isSpent(Region region, long bytes) {
    return region.guardedIterations >= Math.max(FREE_ITERATIONS, bytes / BYTES_PER_ITERATION);
  }

  private boolean isOpaque(WeavingEnvironment environment) {
    for (int i = 0; i < inside.size(); i++) {
      if (!inside.get(i).isHarmless(environment)) {
        return true;
      }
    }
    return false;
  }
}
