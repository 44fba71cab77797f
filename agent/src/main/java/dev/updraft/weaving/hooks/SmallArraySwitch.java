package dev.updraft.weaving.hooks;

import java.lang.invoke.MutableCallSite;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a loop passes the small arrays that its method has made to a visit. While it is off,
 * HotSpot compiles no code through which they could escape. A plain branch would not do, because
 * HotSpot keeps both sides of one that has seldom run.
 */
final class SmallArraySwitch {
  private final @Nullable MutableCallSite site;
  private volatile boolean on;

  SmallArraySwitch(LoopForm.Arguments arguments) {
    site = arguments.standIns().isEmpty() ? null : new MutableCallSite(RegionSwitches.OFF);
  }

  /** Puts the switch where the code of the loop with this slot reads it. */
  void start(int slot) {
    if (site != null) {
      Thresholds.setSwitch(slot + Thresholds.SMALL_ARRAYS, site);
    }
  }

  void turnOnIf(boolean needed) {
    if (needed && site != null && !on) {
      site.setTarget(RegionSwitches.ON);
      on = true;
    }
  }

  /** If this is true, woven code sees the switch on too. */
  boolean isOn() {
    return on;
  }
}
