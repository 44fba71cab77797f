package dev.updraft.region;

import dev.updraft.config.Rule;
import dev.updraft.residency.DeviceLostError;
import dev.updraft.weave.LiveValues;
import java.lang.reflect.Array;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that woven code calls, through a bridge that has the same public methods. A {@code context}
 * is the frame's {@link Activation}, or null outside a region. A {@code point} is a position among
 * the method's {@link Point}s.
 */
public final class Hooks {
  private Hooks() {}

  /** Whether some thread may be handing its region to a method, or it opens one itself. */
  public static boolean expects(int method, @Nullable Object[] switches) {
    if (Switches.isOff(switches, method)) {
      return false;
    }
    MethodEntry entry = MethodEntry.of(method);
    return entry != null && entry.isExpected();
  }

  public static @Nullable Object enter(int id) {
    MethodEntry entry = MethodEntry.of(id);
    WovenMethod method = entry == null ? null : entry.linked();
    if (entry == null || method == null) {
      return null;
    }
    Handoff handoff = Handoff.current();
    Activation frame = handoff.take(entry, method);
    if (!method.role().opensRegion()) {
      return frame;
    }
    method.environment.entered(method);
    entry.called(method.environment);
    return frame != null ? frame : new Activation(method, null, false, null, handoff);
  }

  /** Whether a loop in a method's plain version is longer than any that was of no interest. */
  public static boolean alarms(long span, int method, int loop) {
    MethodEntry entry = MethodEntry.of(method);
    return entry != null && span > entry.quietSpans[loop];
  }

  /**
   * Returns the context in which to go to the loop's gate, or null to stay in the plain version.
   */
  public static @Nullable Object wake(long span, int id, int loop) {
    MethodEntry entry = MethodEntry.of(id);
    WovenMethod method = entry == null ? null : entry.linked();
    if (method == null) {
      return null;
    }
    Rule rule = method.role().rule();
    rule = rule != null ? rule : method.environment.ruleOnStack();
    if (rule == null) {
      method.quietSpans[loop] = span + Math.min(span, Long.MAX_VALUE - span);
    }
    boolean opens = rule != null || method.role().opensRegion();
    return opens ? new Activation(method, null, false, rule, null) : null;
  }

  public static void variable(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof Activation frame) {
      frame.variables().put(((VariablePoint) frame.method.points[point]).name, value);
    }
  }

  /** Follows the parameters' {@link #variable}s, if the method has any. */
  public static void begin(@Nullable Object context) {
    if (context instanceof Activation frame) {
      if (frame.watchful && !frame.method.guarded()) {
        frame.region.releaseAll(true, frame.site());
      }
      if (frame.method.hasLifetimes) {
        DataLifetimes.begin(frame);
      }
    }
  }

  public static void result(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof Activation frame && frame.isBusy()) {
      frame.result(value, site(frame, point));
    }
  }

  public static void leave(@Nullable Object context, int point) {
    if (context instanceof Activation frame) {
      if (frame.method.hasLifetimes) {
        DataLifetimes.end(frame, true, site(frame, point));
      }
      frame.leave(site(frame, point));
    }
  }

  /** The method is left by an exception. */
  public static void abandon(@Nullable Object context) {
    if (context instanceof Activation frame) {
      frame.withdrawHandoff();
      String site = frame.region.lastLaunchOr(frame.site());
      if (frame.method.hasLifetimes) {
        DataLifetimes.end(frame, false, site);
      }
      frame.leave(site);
    }
  }

  public static void read(@Nullable Object array, int index, @Nullable Object context, int point) {
    if (context instanceof Activation frame && frame.seesDevice()) {
      frame.region.scope().read(array, index, site(frame, point));
    }
  }

  public static void write(@Nullable Object array, int index, @Nullable Object context, int point) {
    if (context instanceof Activation frame && frame.isBusy()) {
      frame.region.written(array);
      if (frame.seesDevice()) {
        frame.region.scope().write(array, index, site(frame, point));
      }
    }
  }

  public static void barrier(@Nullable Object context, int point) {
    if (context instanceof Activation frame && frame.seesDevice()) {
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

  public static void born(Object array, @Nullable Object context) {
    if (context instanceof Activation frame) {
      follow(frame, array, true);
    }
  }

  public static void storeField(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof Activation frame && frame.isBusy()) {
      ((BarrierPoint) frame.method.points[point]).store(frame, value);
    }
  }

  public static void storeElement(
      @Nullable Object array,
      int index,
      @Nullable Object value,
      @Nullable Object context,
      int point) {
    if (context instanceof Activation frame && frame.isBusy()) {
      // An array of rows that gets another row no longer has its rows to itself.
      frame.escape(array, site(frame, point));
      frame.escape(value, site(frame, point));
    }
  }

  public static void call(@Nullable Object receiver, @Nullable Object context, int point) {
    if (context instanceof Activation frame) {
      ((CallPoint) frame.method.points[point]).call(frame, receiver);
    }
  }

  public static void argument(@Nullable Object value, @Nullable Object context, int point) {
    if (context instanceof Activation frame && frame.isBusy()) {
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
        context instanceof Activation frame
            && frame.isBusy()
            && BulkAccess.arraycopy(
                frame, from, fromStart, to, toStart, length, site(frame, point));
    return done ? 0 : length;
  }

  /** Returns the array that is left to fill. */
  public static @Nullable Object fill(
      @Nullable Object array, long bits, @Nullable Object context, int point) {
    if (array != null && context instanceof Activation frame && frame.isBusy()) {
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
        context instanceof Activation frame
            && frame.isBusy()
            && BulkAccess.fill(frame, array, from, to, bits, site(frame, point));
    return done ? from : to;
  }

  public static void beforeCopy(
      @Nullable Object source, int from, @Nullable Object context, int point) {
    if (context instanceof Activation frame) {
      BulkAccess.beforeCopy(frame, source, from, site(frame, point));
    }
  }

  public static void afterCopy(Object copy, @Nullable Object context) {
    if (context instanceof Activation frame) {
      follow(frame, copy, false);
      finishCall(frame, copy);
    }
  }

  public static void lambda(Object made, @Nullable Object context, int point) {
    if (context instanceof Activation frame && frame.rule != null) {
      frame.method.environment.lambdas.made(made, frame, site(frame, point));
    }
  }

  public static void forEach(
      @Nullable Object stream, @Nullable Object action, @Nullable Object context, int point) {
    if (context instanceof Activation frame) {
      ((StreamPoint) frame.method.points[point]).forEach(frame, stream, action);
    }
  }

  /** Returns the array that is left to set. */
  public static @Nullable Object setAll(
      @Nullable Object array, @Nullable Object generator, @Nullable Object context, int point) {
    boolean done =
        context instanceof Activation frame
            && ((StreamPoint) frame.method.points[point]).setAll(frame, array, generator);
    return done && array != null ? ArrayShapes.emptyLike(array) : array;
  }

  public static void afterStream(@Nullable Object context) {
    if (context instanceof Activation frame) {
      finishCall(frame, null);
    }
  }

  public static long span(long left, long right) {
    long distance = left < right ? right - left : left - right;
    return distance < 0 ? Long.MAX_VALUE : distance;
  }

  public static boolean wants(long span, @Nullable Object context, int point) {
    return context instanceof Activation frame && loop(frame, point).wants(frame, span);
  }

  public static Object values(int slots) {
    return new LiveValues(slots);
  }

  public static Object putBits(Object values, long bits, int slot) {
    ((LiveValues) values).setBits(slot, bits);
    return values;
  }

  public static Object putReference(Object values, @Nullable Object reference, int slot) {
    ((LiveValues) values).setReference(slot, reference);
    return values;
  }

  public static long bits(Object values, int slot) {
    return ((LiveValues) values).bits(slot);
  }

  public static @Nullable Object reference(Object values, int slot) {
    return ((LiveValues) values).reference(slot);
  }

  public static int run(Object values, Object context, int point) {
    Activation frame = (Activation) context;
    return loop(frame, point).run(frame, (LiveValues) values);
  }

  public static void left(Object values, int exit, Object context, int point) {
    loop((Activation) context, point).gate().left(exit, (LiveValues) values);
  }

  /** The values of the entry whose original loop is being verified. */
  public static Object verified(Object context) {
    return Objects.requireNonNull(((Activation) context).verifying);
  }

  public static boolean retries(@Nullable Object context, int point) {
    return context instanceof Activation frame
        && frame.retries != 0
        && loop(frame, point).retries(frame);
  }

  public static boolean dull(@Nullable Object context, int point) {
    return !(context instanceof Activation frame) || loop(frame, point).isDull(frame);
  }

  /** As {@code rows[index]}, but null where that would throw. */
  public static @Nullable Object row(@Nullable Object rows, int index) {
    return rows instanceof Object[] all && index >= 0 && index < all.length ? all[index] : null;
  }

  public static void touches(
      @Nullable Object array, boolean writes, @Nullable Object context, int point) {
    if (context instanceof Activation frame && frame.isBusy()) {
      loop(frame, point).touches(frame, array, writes);
    }
  }

  /** Whether the loop may go on in its version without guards. */
  public static boolean plain(@Nullable Object context, int point) {
    return !(context instanceof Activation frame)
        || !frame.isBusy()
        || loop(frame, point).mayRunPlain(frame);
  }

  private static void follow(Activation frame, Object array, boolean zero) {
    if (frame.method.environment.mayHoldData
        && ArrayShapes.elements(array) >= FreshArrays.FEWEST_ELEMENTS) {
      frame.region.born(array, zero, frame);
    }
  }

  private static void finishCall(Activation frame, @Nullable Object result) {
    Consumer<@Nullable Object> rest = frame.afterCall;
    if (rest != null) {
      frame.afterCall = null;
      rest.accept(result);
    }
  }

  private static LoopPoint loop(Activation frame, int point) {
    return (LoopPoint) frame.method.points[point];
  }

  private static String site(Activation frame, int point) {
    return frame.method.points[point].site;
  }
}
