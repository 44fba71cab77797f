package dev.updraft.weaving.hooks;

import java.lang.invoke.MutableCallSite;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a rare branch of a loop's woven code out of all that HotSpot compiles, until the branch is
 * needed. A plain test would not do, because HotSpot keeps both sides of one that has seldom run.
 */
final class BranchSwitch {
  private final @Nullable MutableCallSite site;
  private volatile boolean on;

  /** Unless the loop has the branch, this does nothing. */
  BranchSwitch(boolean hasBranch) {
    site = hasBranch ? new MutableCallSite(RegionSwitches.OFF) : null;
  }

  /** Puts the switch in the slot from which the loop's code reads it. */
  void start(int slot) {
    if (site != null) {
      Thresholds.setSwitch(slot, site);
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
