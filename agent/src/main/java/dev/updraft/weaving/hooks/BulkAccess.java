package dev.updraft.weaving.hooks;

import dev.updraft.escape.JdkArrayMethod;
import dev.updraft.residency.scope.Scope;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Performs the JDK's array copies and fills on the device when their data is there. The original
 * call is still made, with no work left to do, so that any exception comes from the JDK's own
 * method.
 */
public final class BulkAccess {
  private BulkAccess() {}

  /** The copy or fill that a call makes; null if the call has no counterpart on the device. */
  public static @Nullable JdkArrayMethod kindOf(MethodInsnNode call) {
    JdkArrayMethod method = JdkArrayMethod.of(call);
    return method == JdkArrayMethod.SORT || method == JdkArrayMethod.QUERY ? null : method;
  }

  static void read(RegionFrame frame, @Nullable Object array, String site) {
    if (frame.seesDevice()) {
      frame.region.scope().readAll(array, site);
    }
  }

  static void write(RegionFrame frame, @Nullable Object array, String site) {
    frame.region.written(array);
    if (frame.seesDevice()) {
      frame.region.scope().writeAll(array, site);
    }
  }

  /** Copies on the device if possible, and returns whether it did. */
  static boolean arraycopy(
      RegionFrame frame,
      @Nullable Object from,
      int fromStart,
      @Nullable Object to,
      int toStart,
      int length,
      String site) {
    if (from instanceof Object[] || to instanceof Object[]) {
      frame.escape(from, site);
      frame.escape(to, site);
      return false;
    }
    if (!frame.seesDevice() || !mayQueue(frame, site, from, to)) {
      frame.region.written(to);
      return false;
    }
    boolean done =
        frame
            .region
            .beforeLaunch(site)
            .bulk()
            .arraycopy(from, fromStart, to, toStart, length, site);
    frame.region.refresh();
    return done;
  }

  /** Fills on the device if possible, and returns whether it did. */
  static boolean fill(
      RegionFrame frame, @Nullable Object array, int from, int to, long bits, String site) {
    if (!frame.seesDevice() || !mayQueue(frame, site, null, array)) {
      frame.region.written(array);
      return false;
    }
    boolean done = frame.region.beforeLaunch(site).bulk().fill(array, from, to, bits, site);
    frame.region.refresh();
    return done;
  }

  /**
   * The JDK is about to copy from the host's elements, which may be stale. If so, this arranges for
   * the copy to be repeated from current data once the call has returned.
   */
  static void beforeCopy(RegionFrame frame, @Nullable Object source, int from, String site) {
    frame.afterCall = null;
    if (source != null
        && frame.seesDevice()
        && frame.region.scope().holds(source)
        && mayQueue(frame, site, source, null)) {
      frame.afterCall =
          copy -> {
            if (copy != null) {
              copyAgain(frame, source, from, copy, site);
            }
          };
    }
  }

  /**
   * Whether the frame can queue work on the device. If not, this updates the host's arrays so that
   * the JDK can do the work.
   */
  private static boolean mayQueue(
      RegionFrame frame, String site, @Nullable Object source, @Nullable Object target) {
    Scope scope = frame.region.scope();
    if (!(scope.holds(source) || scope.holds(target)) || frame.method.environment.mayWork()) {
      return true;
    }
    scope.readAll(source, site);
    scope.writeAll(target, site);
    return false;
  }

  private static void copyAgain(
      RegionFrame frame, Object source, int from, Object copy, String site) {
    int length = Math.min(Array.getLength(copy), Array.getLength(source) - from);
    Scope scope = frame.region.beforeLaunch(site);
    if (!scope.bulk().arraycopy(source, from, copy, 0, length, site)) {
      System.arraycopy(source, from, copy, 0, length);
    }
    frame.region.refresh();
  }
}
