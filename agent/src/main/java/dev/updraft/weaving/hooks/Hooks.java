package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import dev.updraft.residency.DeviceLostError;
import org.jspecify.annotations.Nullable;

/**
 * The hooks that woven code calls when a method starts or ends, and before it accesses an array or
 * a field. {@link CallHooks} has those for calls, and {@link LoopHooks} those for loops. Woven code
 * reaches them through a bridge class that has the same public methods.
 *
 * <p>A {@code context} is the frame's {@link RegionFrame}, or null where the code is to run as if
 * it had not been woven. The bridge skips a hook that has no result when the context is null. A
 * {@code point} is an index into the method's {@link HookPoint}s. A hook accepts a null array or an
 * index out of range, and leaves it to the original instruction to throw.
 */
public final class Hooks {
  private Hooks() {}

  /**
   * Called first in every woven method, with the method's number. Returns whether {@link #enter}
   * must follow, because the method opens a region itself or some thread may be handing its region
   * to it. The bridge supplies {@code switches}, the table of {@link RegionSwitches}.
   */
  public static boolean expects(int method, @Nullable Object[] switches) {
    if (RegionSwitches.isOff(switches, method)) {
      return false;
    }
    MethodEntry entry = MethodEntry.of(method);
    return entry != null && entry.isExpected();
  }

  /**
   * Called when {@link #expects} has returned true. Returns the context of this call: a frame that
   * continues the caller's region or opens a new one, or null if the call belongs to no region.
   */
  public static @Nullable Object enter(int id) {
    MethodEntry entry = MethodEntry.of(id);
    WovenMethod method = entry == null ? null : entry.linked();
    if (entry == null || method == null) {
      return null;
    }
    Handoff handoff = null;
    try {
      handoff = Handoff.current();
      Rule asTask = entry.taskRule();
      boolean opens = method.role().opensRegion() || asTask != null;
      if (opens) {
        method.environment.entered(method);
        entry.called(method.environment);
      }
      RegionFrame frame = handoff.take(entry, method);
      return frame != null || !opens || method.isPassedOver()
          ? frame
          : new RegionFrame(method, null, false, asTask, handoff);
    } catch (OutOfMemoryError e) {
      return withoutGuards(method, handoff == null ? null : handoff.withdrawFor(entry), e);
    }
  }

  /**
   * Records the value of a variable that the config names, with a number boxed as a {@code Long}.
   * It is called on entry for parameters and {@code this}, after each store to such a local, and
   * before a return for the result.
   */
  public static void variable(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame) {
      frame.variables().put(((VariablePoint) frame.method.points[point]).name, value);
    }
  }

  /**
   * Called after the parameters' {@link #variable} hooks, in a method that has no guards or that a
   * {@code data} entry names. It updates on the host whatever such an unguarded method might read,
   * and carries out the data directives that apply at the method's start.
   */
  public static void begin(@Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      if (frame.seesPromisedData && !frame.method.guarded()) {
        frame.region.releaseAll(true, frame.site());
      }
      if (frame.method.hasLifetimes) {
        DataDirectives.begin(frame);
      }
    }
  }

  /**
   * Called before a method returns a value that may be an array. The array stays tracked if the
   * caller is in the same region, and otherwise counts as escaped.
   */
  public static void result(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      frame.result(value, site(frame, point));
    }
  }

  /**
   * Called before each return. It carries out the data directives that apply at the method's end
   * and discards the arrays that die with the frame. If the frame opened the region, it closes it,
   * so that the caller sees no stale data.
   */
  public static void leave(@Nullable Object context, int point) {
    if (context instanceof RegionFrame frame) {
      end(frame, true, site(frame, point));
    }
  }

  /**
   * Called by the handler that covers the whole method, before it rethrows. It does what {@link
   * #leave} does, except that no {@code enter} directive takes effect.
   */
  public static void abandon(@Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      frame.withdrawHandoff();
      end(frame, false, frame.region.lastLaunchOr(frame.site()));
    }
  }

  /**
   * Called before a load of a number from an array. On return, the element is current on the host.
   */
  public static void read(@Nullable Object array, int index, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.seesDevice()) {
      frame.region.scope().read(array, index, site(frame, point));
    }
  }

  /**
   * Called before a store of a number to an array. On return the host may store the element, and no
   * device copy of it counts as current.
   */
  public static void write(@Nullable Object array, int index, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      frame.region.written(array);
      if (frame.seesDevice()) {
        frame.region.scope().write(array, index, site(frame, point));
      }
    }
  }

  /**
   * Replaces {@link #read} before the first of several loads from an array, which then need no
   * guards. On return, the whole array is current on the host.
   */
  public static void readArray(
      @Nullable Object array, int index, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.seesDevice()) {
      frame.region.scope().readAll(array, site(frame, point));
    }
  }

  /**
   * Replaces {@link #read} or {@link #write} before the first of several accesses to an array, of
   * which some are stores. On return the host may load and store any of its elements.
   */
  public static void writeArray(
      @Nullable Object array, int index, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      frame.region.written(array);
      if (frame.seesDevice()) {
        frame.region.scope().writeAll(array, site(frame, point));
      }
    }
  }

  /**
   * Called before an instruction that may synchronise with another thread or initialise a class: a
   * monitor, a field access, an allocation or a dynamic constant. If it really may, the region's
   * data is first returned to the host, where other code can see it.
   */
  public static void barrier(@Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.seesDevice()) {
      ((BarrierPoint) frame.method.points[point]).pass(frame);
    }
  }

  /**
   * Replaces {@link #barrier} in the handler that releases a synchronized block's lock when an
   * exception passes. That handler covers itself, so an error thrown here would re-enter it for
   * ever. The error is dropped, and data that could not be downloaded fails the next guard instead.
   */
  public static void unwind(@Nullable Object context, int point) {
    try {
      barrier(context, point);
    } catch (DeviceLostError | VirtualMachineError again) {
      return;
    }
  }

  /**
   * Called after the allocation of an array of numbers or of a matrix. It starts tracking the array
   * as all zeros and not escaped (see {@link FreshArrays}), if that is likely to pay.
   */
  public static void allocated(Object array, @Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      track(frame, array, true);
    }
  }

  /**
   * Called before a value that may be an array is stored to a field. The array becomes private
   * state if the config and the field allow that, and otherwise counts as escaped.
   */
  public static void storeField(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      ((BarrierPoint) frame.method.points[point]).store(frame, value);
    }
  }

  /**
   * Called before a store to an array of references. Both the array and the value count as escaped
   * afterwards.
   */
  public static void storeElement(
      @Nullable Object array,
      int index,
      @Nullable Object value,
      @Nullable Object context,
      int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      // Once a row is replaced, the rows of a matrix may be shared with other code.
      frame.escape(array, site(frame, point));
      frame.escape(value, site(frame, point));
    }
  }

  /**
   * Ends a frame. The region's data returns to the host even if a data directive fails for lack of
   * heap.
   */
  private static void end(RegionFrame frame, boolean returns, String site) {
    try {
      if (frame.method.hasLifetimes) {
        DataDirectives.end(frame, returns, site);
      }
      frame.method.environment.createdData.atEnd(frame, returns, site);
    } finally {
      frame.leave(site);
    }
  }

  /**
   * Returns the null context, so that code runs without guards when the heap has no room for a
   * frame, as when the program handles an OutOfMemoryError of its own. Rethrows the error if the
   * config's promises need every guard.
   */
  static @Nullable Object withoutGuards(
      WovenMethod method, @Nullable RegionFrame frame, OutOfMemoryError error) {
    if (method.environment.needsEveryGuard()) {
      throw error;
    }
    if (frame != null) {
      frame.region.releaseAll(false, method.site);
    }
    return null;
  }

  static void track(RegionFrame frame, Object array, boolean zero) {
    if (frame.keepsData
        && frame.method.environment.tracksNewArrays()
        && ArrayShapes.elements(array) >= FreshArrays.FEWEST_ELEMENTS) {
      try {
        frame.region.allocated(array, zero, frame);
      } catch (OutOfMemoryError e) {
        // An array that is not tracked is only copied more often.
      }
    }
  }

  static String site(RegionFrame frame, int point) {
    return frame.method.points[point].site;
  }
}
