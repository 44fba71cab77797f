package dev.updraft.weaving.hooks;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tells the JIT which woven methods have never been part of a region, so that it compiles only
 * their original code. Even a test that never succeeds can keep a loop that calls an accessor from
 * being vectorised.
 *
 * <p>HotSpot treats a call site's target as a constant, and discards the compiled code when it
 * changes. Methods may share a switch, because a switch that is on costs only the test.
 */
public final class RegionSwitches {
  private static final int COUNT = 1 << 12;
  static final MethodHandle OFF = MethodHandles.constant(Object.class, "off");
  static final MethodHandle ON = MethodHandles.constant(Object.class, "on");

  /** The switch of outermost loops, whose gates are never off. */
  static final MutableCallSite ALWAYS_ON = new MutableCallSite(ON);

  private static final @Nullable MutableCallSite[] TABLE = new MutableCallSite[COUNT];

  private RegionSwitches() {}

  /**
   * The table for a {@code @Stable} field of the bridge, through which the JIT sees the elements as
   * constants. Each element is set once.
   */
  public static @Nullable Object[] table() {
    return TABLE;
  }

  static synchronized void add(int method) {
    if (TABLE[method % COUNT] == null) {
      TABLE[method % COUNT] = new MutableCallSite(OFF);
    }
  }

  static synchronized void turnOn(int method) {
    Objects.requireNonNull(TABLE[method % COUNT]).setTarget(ON);
  }

  static boolean isOff(@Nullable Object[] table, int method) {
    return table[method % COUNT] instanceof MutableCallSite site && site.getTarget() == OFF;
  }
}
