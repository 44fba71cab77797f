package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a loop that runs on the host may drop its guards, and so run at its original speed.
 * It may once nothing that it touches is on the device. Until then the guards transfer single
 * elements, for as long as that has cost less than transferring everything would.
 */
final class HostLoop {
  static final String ON_THE_HOST = "a long loop runs on the host";

  /**
   * A loop always runs this many iterations with guards. Each further one must be justified by
   * BYTES_PER_ITERATION bytes that need not be downloaded.
   */
  private static final int FREE_ITERATIONS = 512;

  private static final int BYTES_PER_ITERATION = 2048;

  private final String site;
  private final int loopIndex;
  private final List<HookPoint> inside = new ArrayList<>();
  private final CalleeArrays callees = new CalleeArrays();
  private boolean mayLetArraysEscape;
  private boolean callsProgram;
  private boolean passesArrays;
  private boolean isInnermost = true;

  /** The shortest entry whose guards have ever run for long enough to give way to a download. */
  private long outlastingSpan = Gate.NEVER;

  private volatile @Nullable LoopArrays arrays;

  HostLoop(String site, int loopIndex, @Nullable HostLoop outer) {
    this.site = site;
    this.loopIndex = loopIndex;
    if (outer != null) {
      outer.isInnermost = false;
    }
  }

  /** The loop holds an instruction that may end residency. */
  void add(HookPoint point) {
    inside.add(point);
    if (point instanceof ProgramCallPoint call) {
      callsProgram = true;
      passesArrays |= call.mayPassArray();
    }
  }

  boolean isInnermost() {
    return isInnermost;
  }

  /** Records that the loop may let an array escape. */
  void markMayEscape() {
    mayLetArraysEscape = true;
  }

  /**
   * Whether this many guarded iterations would cost more than downloading all of a region's data.
   */
  static boolean isTooLongForGuards(long iterations, Region region) {
    return iterations > FREE_ITERATIONS
        && iterations > region.scope().heldBytes() / BYTES_PER_ITERATION;
  }

  /**
   * Makes the host ready for the rest of the loop to run without guards, or returns false if it
   * should keep them.
   *
   * @param span that of the entry. One that is as long as an entry which has outlasted its guards
   *     does not wait for that to happen again
   * @param hasGuards false if the loop has no version with guards
   */
  boolean prepare(RegionFrame frame, LiveValues locals, long span, boolean hasGuards) {
    try {
      Region region = frame.region;
      long before = region.guardedIterations;
      if (span >= outlastingSpan && span != Gate.UNKNOWN_SPAN) {
        region.guardedIterations += span;
      }
      boolean ready = releaseArrays(frame, locals, span, hasGuards);
      if (!ready) {
        region.guardedIterations = before;
      } else if (before >= FREE_ITERATIONS && span > FREE_ITERATIONS) {
        outlastingSpan = Math.min(outlastingSpan, span);
      }
      return ready;
    } catch (OutOfMemoryError e) {
      // Neither the guards nor downloading everything needs heap, so one of them is always
      // possible.
      if (!hasGuards) {
        frame.region.releaseAll(frame.seesPromisedData, site);
      }
      return !hasGuards;
    }
  }

  /** Whether an entry is worth a visit, because {@link #followsCalls} may hold for it. */
  boolean mayFollowCalls(RegionFrame frame) {
    LoopArrays known = arrays;
    return callsProgram
        && isInnermost
        && !mayLetArraysEscape
        && frame.seesDevice()
        && frame.method.guarded()
        && (known == null || known.calls() != null);
  }

  /** Whether the arrays of the loop's callees are known in this entry. They then hold no gate. */
  boolean followsCalls(RegionFrame frame, LiveValues locals) {
    try {
      return withCallees(frame, locals) != null;
    } catch (OutOfMemoryError e) {
      return false;
    }
  }

  private @Nullable LoopArrays withCallees(RegionFrame frame, LiveValues locals) {
    return mayFollowCalls(frame) && !isOpaque(frame.method, true)
        ? callees.of(frame.method, arrays(frame.method), locals)
        : null;
  }

  private boolean releaseArrays(
      RegionFrame frame, LiveValues locals, long span, boolean hasGuards) {
    Region region = frame.region;
    LoopArrays followed = withCallees(frame, locals);
    if (followed != null) {
      // A guard in a callee costs far more than one in the loop, so a long entry waits for none.
      boolean isLong = span != Gate.UNKNOWN_SPAN && isTooLongForGuards(span, region);
      region.guardedIterations += span == Gate.UNKNOWN_SPAN || span >= outlastingSpan ? 0 : span;
      return release(frame, followed, locals, hasGuards && !isLong);
    }
    boolean opaque = frame.seesDevice() && isOpaque(frame.method, false);
    boolean escapes = mayLetArraysEscape || passesArrays;
    if (hasGuards && frame.seesPromisedData && (opaque || escapes)) {
      // A promise could put data back on the device while the loop runs.
      return false;
    }
    LoopArrays touched = arrays(frame.method);
    boolean needsFullSync = opaque || escapes || !touched.areKnown();
    if (hasGuards && needsFullSync && frame.seesDevice() && !guardsCostMoreThanFullSync(region)) {
      return false;
    }
    if (!touched.areKnown()) {
      region.releaseAll(frame.seesPromisedData, site);
      return true;
    }
    boolean ready = release(frame, touched, locals, hasGuards);
    if (ready && needsFullSync) {
      if (escapes) {
        region.releaseFresh();
      }
      frame.beforeUnguardedCode(site, ON_THE_HOST);
    }
    return ready;
  }

  private boolean release(
      RegionFrame frame, LoopArrays touched, LiveValues locals, boolean hasGuards) {
    boolean[] ready = {true};
    touched.forEach(
        locals,
        (array, writes) -> ready[0] &= array == null || release(frame, array, writes, hasGuards));
    return ready[0];
  }

  /**
   * Makes an array ready for unguarded access. Returns false if it is on the device and should stay
   * there for now.
   */
  private boolean release(RegionFrame frame, Object array, boolean writes, boolean hasGuards) {
    Region region = frame.region;
    boolean believedZero = writes && region.written(array);
    if (!frame.seesDevice()) {
      return true;
    }
    if (region.scope().holds(array)) {
      if (hasGuards && !guardsCostMoreThan(region, ArrayShapes.elements(array) * Float.BYTES)) {
        return false;
      }
    } else if (!believedZero) {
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

  /**
   * Whether guards have by now cost as much as downloading everything. Asking for the size takes a
   * lock, so the first iterations do not ask.
   */
  private static boolean guardsCostMoreThanFullSync(Region region) {
    return region.guardedIterations >= FREE_ITERATIONS
        && guardsCostMoreThan(region, region.scope().heldBytes());
  }

  private static boolean guardsCostMoreThan(Region region, long bytes) {
    return region.guardedIterations >= Math.max(FREE_ITERATIONS, bytes / BYTES_PER_ITERATION);
  }

  private boolean isOpaque(WovenMethod method, boolean followsCalls) {
    for (int i = 0; i < inside.size(); i++) {
      HookPoint point = inside.get(i);
      if (!(followsCalls && point instanceof ProgramCallPoint) && !point.isHarmless(method)) {
        return true;
      }
    }
    return false;
  }
}
