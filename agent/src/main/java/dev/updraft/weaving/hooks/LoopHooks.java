package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.Gate;
import org.jspecify.annotations.Nullable;

/**
 * The hooks that woven code calls around a loop. A {@code context} is as in {@link Hooks}, and a
 * {@code loop} is the index of a loop among its method's points. A span is the distance between the
 * two sides of the loop's exit test.
 *
 * <p>An entry of a loop calls {@link #open}, then {@link #due} before each iteration, and {@link
 * #close} at its exit. When a visit is due, the code calls {@link #values}, adds the live-ins with
 * the {@code put} hooks, calls {@link #visit}, and reads the locals back with {@link #bits} and
 * {@link #reference}.
 */
public final class LoopHooks {
  /** A result of {@link #visit}: the loop continues in its polling version. */
  public static final int POLLING = Gate.DECLINED;

  /** A result of {@link #visit}: the loop continues without guards and polls. */
  public static final int ORIGINAL = Gate.VERIFY - 1;

  private LoopHooks() {}

  /**
   * Called by the bridge on entry to a loop, with the enclosing context. Returns whether the
   * frame's guards have work to do, in which case even a short loop must be opened.
   */
  public static boolean isBusy(Object context) {
    return ((RegionFrame) context).isBusy();
  }

  /**
   * Called on entry to a loop whose span has reached its threshold or whose frame {@link #isBusy}.
   * It gets the context of the enclosing code and the method's number. Returns the loop's context,
   * or null if the loop is to run without guards and polls.
   */
  public static @Nullable Object open(long span, @Nullable Object outer, int id, int loop) {
    RegionFrame frame = (RegionFrame) outer;
    MethodEntry entry = frame == null ? MethodEntry.of(id) : null;
    WovenMethod method = frame != null ? frame.method : entry == null ? null : entry.linked();
    if (method == null) {
      return null;
    }
    try {
      return method.loop(loop).open(method, frame, span);
    } catch (OutOfMemoryError e) {
      return Hooks.withoutGuards(method, frame, e);
    }
  }

  /**
   * Called before each iteration of a loop that polls and has a context. It counts the iteration,
   * and returns whether a visit comes first.
   */
  public static boolean due(Object context, int loop) {
    RegionFrame frame = (RegionFrame) context;
    return frame.method.loop(loop).isDue(frame);
  }

  /**
   * Called at the loop's header to start a visit, with the span that is left. Returns the visit, to
   * which the code then adds the loop's live-ins.
   */
  public static Object values(long span, Object context, int loop) {
    RegionFrame frame = (RegionFrame) context;
    return frame.method.loop(loop).startVisit(frame, span);
  }

  /**
   * Called after the numbers have been added. Returns whether the visit needs the references too.
   * They are not passed otherwise, so that they do not escape for the JIT.
   */
  public static boolean needsReferences(Object visit) {
    return ((Visit) visit).needsReferences;
  }

  /**
   * Called at an exit of the loop's verified version. Returns a new visit, to which the code adds
   * the numeric live-outs before it calls {@link #verified}.
   */
  public static Object outs(Object context, int loop) {
    return ((RegionFrame) context).method.loop(loop).startOuts((RegionFrame) context);
  }

  /**
   * Adds the next four int live-ins, in the order of {@link LoopForm.Arguments}, and returns the
   * visit.
   */
  public static Object putInts(Object visit, int first, int second, int third, int fourth) {
    return ((Visit) visit).add(first).add(second).add(third).add(fourth);
  }

  /**
   * Adds the next four reference live-ins, in the order of {@link LoopForm.Arguments}, and returns
   * the visit.
   */
  public static Object putReferences(
      Object visit,
      @Nullable Object first,
      @Nullable Object second,
      @Nullable Object third,
      @Nullable Object fourth) {
    return ((Visit) visit).add(first).add(second).add(third).add(fourth);
  }

  /** Adds the number in a local slot, of any type and as raw bits, and returns the visit. */
  public static Object putBits(Object visit, long bits, int slot) {
    ((Visit) visit).values.setBits(slot, bits);
    return visit;
  }

  /**
   * Called when the live-ins have been added, and may run the rest of the loop. Returns the index
   * of the exit taken if it did. Otherwise it returns the version in which the loop continues:
   * {@link #POLLING}, {@link #ORIGINAL} or {@link Gate#VERIFY}. Before it returns {@code ORIGINAL},
   * the arrays that the loop touches are made current on the host.
   */
  public static int visit(Object visit) {
    return ((Visit) visit).loop.point.visit((Visit) visit);
  }

  /**
   * Called after {@link #visit} in a loop that has only a polling version. Returns the context with
   * which it continues, which is null if its guards and polls are to do nothing.
   */
  public static @Nullable Object contextAfter(Object visit) {
    return ((Visit) visit).keepsContext ? ((Visit) visit).loop.frame : null;
  }

  /**
   * Called after {@link #contextAfter} in a nest that has a copy without any hooks. Returns whether
   * the rest of the entry is long enough to be worth compiling that copy, and needs no inner gate.
   */
  public static boolean leadsToCopy(Object visit) {
    return ((Visit) visit).loop.point.leadsToCopy((Visit) visit);
  }

  /**
   * Called after {@link #visit} for each number that the gate may have changed. Returns the local's
   * new value as raw bits.
   */
  public static long bits(Object visit, int slot) {
    return ((Visit) visit).values.bits(slot);
  }

  /**
   * Called after {@link #visit} for each reference that is live at the exit taken. Returns the
   * local's new value.
   */
  public static @Nullable Object reference(Object visit, int slot) {
    return ((Visit) visit).values.reference(slot);
  }

  /**
   * Called at each exit of a loop, but not when an exception leaves it. It ends the entry, drops
   * its references to the program's objects, and tells a gate that is timing the loop.
   */
  public static void close(@Nullable Object context, int loop) {
    if (context instanceof RegionFrame frame) {
      frame.method.loop(loop).close(frame);
    }
  }

  /**
   * Called after {@link #outs} with the exit that the verified version took. The gate then compares
   * the original loop's results with its own.
   */
  public static void verified(Object visit, int exit) {
    ((Visit) visit).loop.point.verified((Visit) visit, exit);
  }
}
