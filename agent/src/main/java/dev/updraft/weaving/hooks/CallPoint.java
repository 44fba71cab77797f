package dev.updraft.weaving.hooks;

import org.jspecify.annotations.Nullable;

/** A call. Its guard sees the receiver first, and then each argument that may matter. */
public abstract class CallPoint extends HookPoint {
  CallPoint(String site) {
    super(site);
  }

  /**
   * Guards the call itself. The argument is the receiver, or its class for a call of the program's
   * code, or null if the target does not depend on it.
   */
  abstract void call(RegionFrame frame, @Nullable Object receiver);

  abstract void argument(RegionFrame frame, @Nullable Object value);

  static String cannotBeSeenInto(String callee) {
    return "the call of "
        + callee
        + " cannot be seen into; list the array under resident, create or data, or set"
        + " private-state, to keep it";
  }
}
