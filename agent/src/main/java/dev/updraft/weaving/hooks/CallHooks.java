package dev.updraft.weaving.hooks;

import java.lang.reflect.Array;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The hooks that woven code calls around a call. The call itself stays in the woven method, so that
 * stack traces and exceptions are unchanged. A {@code context} and a {@code point} are as in {@link
 * Hooks}.
 */
public final class CallHooks {
  private static final Consumer<Object> NO_ACTION = element -> {};

  private CallHooks() {}

  /**
   * Called before a call that may run the program's code. Woven code passes the receiver, and the
   * bridge passes on only its class, so that the receiver does not escape for the JIT. Only one of
   * the {@link ReadOnlyViews} is passed on itself. On return, the region has been offered to a
   * woven callee, or the callee is known to be harmless, or the region's data is back on the host.
   */
  public static void callProgram(
      @Nullable Object classOrView, @Nullable Object context, int point) {
    call(classOrView, context, point);
  }

  /**
   * Called before a call of the JDK, with a null receiver if the target does not depend on it.
   * Unless {@link JdkCalls} knows the call to be harmless, the region's data is returned to the
   * host. Before a reading of the clock, queued kernels are awaited.
   */
  public static void call(@Nullable Object receiver, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame) {
      try {
        ((CallPoint) frame.method.points[point]).call(frame, receiver);
      } catch (OutOfMemoryError e) {
        frame.callee = ProgramCallPoint.Reach.UNKNOWN;
        Hooks.withoutGuards(frame.method, frame, e);
      }
    }
  }

  /**
   * Called after {@link #call} or {@link #callProgram} for each argument that may be an array or
   * may run the program's code. On return, whatever the callee could read through the argument
   * without guards is current on the host.
   */
  public static void argument(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.isBusy()) {
      ((CallPoint) frame.method.points[point]).argument(frame, value);
    }
  }

  /**
   * Called before {@code System.arraycopy} with its arguments. Returns the length that the original
   * call is given: 0 if the copy has been made here, and otherwise {@code length}.
   */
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
                frame, from, fromStart, to, toStart, length, Hooks.site(frame, point));
    return done ? 0 : length;
  }

  /**
   * Called before {@code Arrays.fill} of a whole array, with the value as raw bits. Returns the
   * array that the original call is given: an empty one if the fill has been done here, and
   * otherwise {@code array}.
   */
  public static @Nullable Object fill(
      @Nullable Object array, long bits, @Nullable Object context, int point) {
    if (array != null && context instanceof RegionFrame frame && frame.isBusy()) {
      if (BulkAccess.fill(
          frame, array, 0, Array.getLength(array), bits, Hooks.site(frame, point))) {
        return ArrayShapes.emptyLike(array);
      }
    }
    return array;
  }

  /**
   * Called before {@code Arrays.fill} of a range, with the value as raw bits. Returns the end of
   * the range that the original call is given: {@code from} if the fill has been done here, and
   * otherwise {@code to}.
   */
  public static int fillRange(
      @Nullable Object array, int from, int to, long bits, @Nullable Object context, int point) {
    boolean done =
        context instanceof RegionFrame frame
            && frame.isBusy()
            && BulkAccess.fill(frame, array, from, to, bits, Hooks.site(frame, point));
    return done ? from : to;
  }

  /**
   * Called before {@code clone}, {@code Arrays.copyOf} or {@code copyOfRange}, with the source and
   * the first index to be copied. If the source may be stale on the host, {@link #afterCopy} will
   * repeat the copy from current data.
   */
  public static void beforeCopy(
      @Nullable Object source, int from, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame) {
      BulkAccess.beforeCopy(frame, source, from, Hooks.site(frame, point));
    }
  }

  /**
   * Called with the result of the call that {@link #beforeCopy} announced. On return the new array
   * has the right contents, on the host or on the device.
   */
  public static void afterCopy(Object copy, @Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      Hooks.track(frame, copy, false);
      finishCall(frame, copy);
    }
  }

  /**
   * Called before a {@link BufferCopy}, with 0 for each number that it does not take. On return
   * what it reads is current on the host, and no device copy of what it writes counts as current.
   */
  public static void bufferCopy(
      @Nullable Object data,
      int index,
      @Nullable Object array,
      int from,
      int count,
      @Nullable Object context,
      int point) {
    if (context instanceof RegionFrame frame && frame.isBusy() && data != null && array != null) {
      ((BufferCopyPoint) frame.method.points[point])
          .prepare(frame, data, index, array, from, count);
    }
  }

  /**
   * Called after a lambda is created. It records the rule in force, which still applies if another
   * thread runs the lambda as a stream loop.
   */
  public static void lambda(Object made, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.rule != null) {
      frame.method.environment.lambdas.made(made, frame, (LambdaPoint) frame.method.points[point]);
    }
  }

  /**
   * Called before the terminal operation of a stream, with its function if it has one. It removes
   * from the stream the work that the gate has done, so that the original call does only the rest.
   * If that may run the program's code, the region's data is returned to the host.
   */
  public static void terminal(
      @Nullable Object stream, @Nullable Object function, @Nullable Object context, int point) {
    reduce(stream, function, 0, context, point);
  }

  /**
   * As {@link #terminal}, before {@code reduce} with an identity in raw bits. Returns the identity
   * that the original call is given, which is the result if the gate has reduced all elements.
   */
  public static long reduce(
      @Nullable Object stream,
      @Nullable Object operator,
      long identity,
      @Nullable Object context,
      int point) {
    return context instanceof RegionFrame frame
        ? ((StreamPoint) frame.method.points[point]).terminal(frame, stream, operator, identity)
        : identity;
  }

  /**
   * Called before {@code forEach} on a list. Returns the action that the original call is given:
   * one that does nothing if the gate has run the loop, and otherwise {@code action}.
   */
  public static @Nullable Object forEach(
      @Nullable Object list, @Nullable Object action, @Nullable Object context, int point) {
    boolean done =
        context instanceof RegionFrame frame
            && ((StreamPoint) frame.method.points[point]).forEach(frame, list, action);
    return done ? NO_ACTION : action;
  }

  /**
   * Called with what a call is about to hand to other threads: a task, a thread, or an array or a
   * collection of tasks. Their loops then fall under the rule in force.
   */
  public static void task(@Nullable Object work, @Nullable Object context, int point) {
    if (context instanceof RegionFrame frame && frame.rule != null && work != null) {
      try {
        ((TaskPoint) frame.method.points[point]).follow(frame, frame.rule, work);
      } catch (OutOfMemoryError e) {
        // A task that is not followed runs as it always did.
      }
    }
  }

  /**
   * Called before {@code Arrays.setAll} or {@code parallelSetAll}. Returns the array that the
   * original call is given: an empty one if the gate has set every element, and otherwise {@code
   * array}.
   */
  public static @Nullable Object setAll(
      @Nullable Object array, @Nullable Object generator, @Nullable Object context, int point) {
    boolean done =
        context instanceof RegionFrame frame
            && ((StreamPoint) frame.method.points[point]).setAll(frame, array, generator);
    return done && array != null ? ArrayShapes.emptyLike(array) : array;
  }

  /**
   * Called after {@link #setAll}. Returns the generator that the original call is given. If the
   * gate has set the first elements, it is one that keeps those and calls {@code generator} only
   * for the rest.
   */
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

  /**
   * Called when a terminal operation or {@code setAll} has returned. It tells a gate that is timing
   * or verifying the loop that it has ended.
   */
  public static void afterStream(@Nullable Object context) {
    if (context instanceof RegionFrame frame) {
      finishCall(frame, null);
    }
  }

  private static void finishCall(RegionFrame frame, @Nullable Object result) {
    Consumer<@Nullable Object> rest = frame.afterCall;
    if (rest != null) {
      frame.afterCall = null;
      rest.accept(result);
    }
  }
}
