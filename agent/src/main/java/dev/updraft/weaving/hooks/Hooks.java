package dev.updraft.weaving.hooks;

import dev.updraft.residency.DeviceLostError;
import java.lang.reflect.Array;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What woven code calls at calls, returns and accesses, through a bridge that has the same public
 * methods. {@link LoopHooks} has the rest.
 *
 * <p>A {@code context} is the frame's {@link RegionFrame}, or null where the code is to run as if
 * it had not been woven. The bridge does not pass on a call that has no result and a null context.
 * A {@code point} is a position among the method's {@link HookPoint}s.
 */
public final class Hooks {
  private Hooks() {}

  /** Whether some thread may be handing its region to a method, or it opens one itself. */
  public static boolean expects(int method, @Nullable Object[] switches) {
    if (RegionSwitches.isOff(switches, method)) {
      return false;
    }
    MethodEntry entry = MethodEntry.of(method);
    return entry != null && entry.isExpected();
  }

  /** Starts a call that {@link #expects} has let through, and returns its context. */
  public static @Nullable Object enter(int id) {
    MethodEntry entry = MethodEntry.of(id);
    WovenMethod method = entry == null ? null : entry.linked();
    if (entry == null || method == null) {
      return null;
    }
    Handoff handoff = null;
    try {
      handoff = Handoff.current();
      if (method.role().opensRegion()) {
        method.environment.entered(method);
        entry.called(method.environment);
      }
      RegionFrame frame = handoff.take(entry, method);
      return frame != null || !method.role().opensRegion()
          ? frame
          : new RegionFrame(method, null, false, null, handoff);
    } catch (OutOfMemoryError e) {
      return withoutGuards(method, handoff == null ? null : handoff.withdrawFor(entry), e);
    }
  }

  /** Tells the value of a variable that the config names. */
  public static void variable(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame) {
      frame.variables().put(((VariablePoint) frame.method.points[point]).name, value);
    }
  }

  /** Follows the parameters' {@link #variable}s, if the method has any. */
  public static void begin(@Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      if (frame.watchful && !frame.method.guarded()) {
        frame.region.releaseAll(true, frame.site());
      }
      if (frame.method.hasLifetimes) {
        DataDirectives.begin(frame);
      }
    }
  }

  /** Precedes the return of a value that may be an array. */
  public static void result(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      frame.result(value, site(frame, point));
    }
  }

  /** Precedes each return. */
  public static void leave(@Nullable Object context, int point) {
    if (context instanceof RegionFrame frame) {
      end(frame, true, site(frame, point));
    }
  }

  /** The method is left by an exception. */
  public static void abandon(@Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      frame.withdrawHandoff();
      end(frame, false, frame.region.lastLaunchOr(frame.site()));
    }
  }

  /** Precedes a load of a number from an array. */
  public static void read(@Nullable Object array, int index, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.seesDevice()) {
      frame.region.scope().read(array, index, site(frame, point));
    }
  }

  /** Precedes a store of a number to an array. */
  public static void write(@Nullable Object array, int index, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      frame.region.written(array);
      if (frame.seesDevice()) {
        frame.region.scope().write(array, index, site(frame, point));
      }
    }
  }

  /** Precedes an instruction that may synchronise with another thread or initialise a class. */
  public static void barrier(@Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.seesDevice()) {
      ((BarrierPoint) frame.method.points[point]).pass(frame);
    }
  }

  /**
   * As {@link #barrier}, where an exception is on its way out of a synchronized block. That handler
   * covers itself, so an error from here would bring it back for ever. Data that could not come
   * home fails the next guard instead.
   */
  public static void unwind(@Nullable Object context, int point) {
    try {
      barrier(context, point);
    } catch (DeviceLostError | VirtualMachineError again) {
      return;
    }
  }

  /** Follows the allocation of an array of numbers. */
  public static void allocated(Object array, @Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      follow(frame, array, true);
    }
  }

  /** Precedes a store to a field of a value that may be an array. */
  public static void storeField(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      ((BarrierPoint) frame.method.points[point]).store(frame, value);
    }
  }

  /** Precedes a store to an array of references. */
  public static void storeElement(
      @Nullable Object array,
      int index,
      @Nullable Object value,
      @Nullable Object context,
      int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      // An array of rows that gets another row no longer has its rows to itself.
      frame.escape(array, site(frame, point));
      frame.escape(value, site(frame, point));
    }
  }

  /**
   * Precedes a call that may run the program's code. The bridge passes on only the class of the
   * receiver, which so does not escape.
   */
  public static void callProgram(
      @Nullable Object receiverClass, @Nullable Object context, int point) {
    call(receiverClass, context, point);
  }

  /** Precedes a call of the JDK. The receiver is null if the target does not depend on it. */
  public static void call(@Nullable Object receiver, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame) {
      try {
        ((CallPoint) frame.method.points[point]).call(frame, receiver);
      } catch (OutOfMemoryError e) {
        frame.callee = ProgramCallPoint.Reach.UNKNOWN;
        withoutGuards(frame.method, frame, e);
      }
    }
  }

  /** Follows {@link #call} for each argument that may matter. */
  public static void argument(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      ((CallPoint) frame.method.points[point]).argument(frame, value);
    }
  }

  /** Returns how many elements are left to copy. */
  public static int arraycopy(
      @Nullable Object from,
      int fromStart,
      @Nullable Object to,
      int toStart,
      int length,
      @Nullable Object context,
      int point) {
    boolean done =
        context instanceof RegionFrame frame
            && frame.isBusy()
            && BulkAccess.arraycopy(
                frame, from, fromStart, to, toStart, length, site(frame, point));
    return done ? 0 : length;
  }

  /** Returns the array that is left to fill. */
  public static @Nullable Object fill(
      @Nullable Object array, long bits, @Nullable Object context, int point) {
    if (array != null && context instanceof RegionFrame frame && frame.isBusy()) {
      if (BulkAccess.fill(frame, array, 0, Array.getLength(array), bits, site(frame, point))) {
        return ArrayShapes.emptyLike(array);
      }
    }
    return array;
  }

  /** Returns the end of the range that is left to fill. */
  public static int fillRange(
      @Nullable Object array, int from, int to, long bits, @Nullable Object context, int point) {
    boolean done =
        context instanceof RegionFrame frame
            && frame.isBusy()
            && BulkAccess.fill(frame, array, from, to, bits, site(frame, point));
    return done ? from : to;
  }

  /** Precedes a call that copies an array into a new one. */
  public static void beforeCopy(
      @Nullable Object source, int from, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame) {
      BulkAccess.beforeCopy(frame, source, from, site(frame, point));
    }
  }

  /** Follows such a call. */
  public static void afterCopy(Object copy, @Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      follow(frame, copy, false);
      finishCall(frame, copy);
    }
  }

  /** Follows the making of a lambda. */
  public static void lambda(Object made, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.rule != null) {
      frame.method.environment.lambdas.made(made, frame, site(frame, point));
    }
  }

  /** Precedes {@code IntStream.forEach}, and empties the stream if it has run the loop. */
  public static void forEach(
      @Nullable Object stream, @Nullable Object action, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame) {
      ((StreamPoint) frame.method.points[point]).forEach(frame, stream, action);
    }
  }

  /** Returns the array that is left to set. */
  public static @Nullable Object setAll(
      @Nullable Object array, @Nullable Object generator, @Nullable Object context, int point) {
    boolean done =
        context instanceof RegionFrame frame
            && ((StreamPoint) frame.method.points[point]).setAll(frame, array, generator);
    return done && array != null ? ArrayShapes.emptyLike(array) : array;
  }

  /** Follows {@link #setAll}, and returns the generator for the elements that are left. */
  public static @Nullable Object generator(
      @Nullable Object array, @Nullable Object generator, @Nullable Object context) {
    if (context instanceof RegionFrame frame
        && frame.resumeFrom > 0
        && array != null
        && generator != null) {
      int from = frame.resumeFrom;
      frame.resumeFrom = 0;
      return ResumedGenerator.hidden(array, generator, from);
    }
    return generator;
  }

  /** Follows {@code forEach} or {@code setAll}. */
  public static void afterStream(@Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      finishCall(frame, null);
    }
  }

  /** The region's data goes home even if a declared lifetime fails for lack of heap. */
  private static void end(RegionFrame frame, boolean returns, String site) {
    try {
      if (frame.method.hasLifetimes) {
        DataDirectives.end(frame, returns, site);
      }
    } finally {
      frame.leave(site);
    }
  }

  /**
   * Lets code run without a context where the heap has no room for one, as when the program handles
   * an error of its own. Returns null.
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

  private static void follow(RegionFrame frame, Object array, boolean zero) {
    if (frame.keepsData
        && frame.method.environment.followsNewArrays()
        && ArrayShapes.elements(array) >= FreshArrays.FEWEST_ELEMENTS) {
      try {
        frame.region.allocated(array, zero, frame);
      } catch (OutOfMemoryError e) {
        // An array that is not followed is only copied more often.
      }
    }
  }

  private static void finishCall(RegionFrame frame, @Nullable Object result) {
    Consumer<@Nullable Object> rest = frame.afterCall;
    if (rest != null) {
      frame.afterCall = null;
      rest.accept(result);
    }
  }

  private static String site(RegionFrame frame, int point) {
    return frame.method.points[point].site;
  }
}
