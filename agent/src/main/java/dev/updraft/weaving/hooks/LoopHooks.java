package dev.updraft.weaving.hooks;

import dev.updraft.weaving.gate.Gate;
import org.jspecify.annotations.Nullable;

/**
 * What woven code calls around a loop. A {@code context} is as in {@link Hooks}, and a {@code loop}
 * is the position of a loop among its method's points.
 */
public final class LoopHooks {
  /** From {@link #visit}: the loop goes on in its polling version. */
  public static final int POLLING = Gate.DECLINED;

  /** From {@link #visit}: the loop goes on without guards and polls. */
  public static final int ORIGINAL = Gate.VERIFY - 1;

  private LoopHooks() {}

  /** Whether the guards of a frame have work to do, so that even a short loop must be opened. */
  public static boolean isBusy(Object context) {
    return ((RegionFrame) context).isBusy();
  }

  /**
   * Starts an entry of a loop whose span has passed its threshold, and returns the loop's context.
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

  /** Precedes each iteration of a loop that has a context, and says whether a visit comes first. */
  public static boolean due(Object context, int loop) {
    RegionFrame frame = (RegionFrame) context;
    return frame.method.loop(loop).isDue(frame);
  }

  /** Starts a visit, to which the loop's live-ins are then added. */
  public static Object values(long span, Object context, int loop) {
    RegionFrame frame = (RegionFrame) context;
    return frame.method.loop(loop).startVisit(frame, span);
  }

  /** Whether a visit needs the loop's references. */
  public static boolean needsReferences(Object visit) {
    return ((Visit) visit).needsReferences;
  }

  /** Starts the visit to which the outs of a verified loop are added. */
  public static Object outs(Object context, int loop) {
    return ((RegionFrame) context).method.loop(loop).startOuts((RegionFrame) context);
  }

  /** Adds the next four ints to a visit, and returns it. */
  public static Object putInts(Object visit, int first, int second, int third, int fourth) {
    return ((Visit) visit).add(first).add(second).add(third).add(fourth);
  }

  /** Adds the next four references to a visit, and returns it. */
  public static Object putReferences(
      Object visit,
      @Nullable Object first,
      @Nullable Object second,
      @Nullable Object third,
      @Nullable Object fourth) {
    return ((Visit) visit).add(first).add(second).add(third).add(fourth);
  }

  /** Adds a number of any type to a visit, and returns it. */
  public static Object putBits(Object visit, long bits, int slot) {
    ((Visit) visit).values.setBits(slot, bits);
    return visit;
  }

  /**
   * Returns the exit that the gate has run the loop to, {@link #POLLING}, {@link #ORIGINAL} or
   * {@link Gate#VERIFY}.
   */
  public static int visit(Object visit) {
    return ((Visit) visit).loop.point.visit((Visit) visit);
  }

  /** The context with which a loop of one version goes on after a visit. */
  public static @Nullable Object contextAfter(Object visit) {
    return ((Visit) visit).keepsContext ? ((Visit) visit).loop.frame : null;
  }

  /** The value that a number has after a visit. */
  public static long bits(Object visit, int slot) {
    return ((Visit) visit).values.bits(slot);
  }

  /** The value that a reference has after a visit. */
  public static @Nullable Object reference(Object visit, int slot) {
    return ((Visit) visit).values.reference(slot);
  }

  /** The original loop has ended, and not by an exception. */
  public static void close(@Nullable Object context, int loop) {
    if (context instanceof RegionFrame frame) {
      frame.method.loop(loop).close(frame);
    }
  }

  /** The loop's verified version has ended by an exit, whose outs are in the visit. */
  public static void verified(Object visit, int exit) {
    ((Visit) visit).loop.point.verified((Visit) visit, exit);
  }
}
