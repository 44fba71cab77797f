package dev.updraft.weaving.hooks;

import org.jspecify.annotations.Nullable;

/**
 * Passes a caller's region to a woven callee without changing the callee's signature. The caller
 * leaves an offer in a thread-local, and the callee's first instructions take it. A method that
 * finds no offer was called by unguarded code.
 */
final class Handoff {
  private static final ThreadLocal<Handoff> OF_THREAD = ThreadLocal.withInitial(Handoff::new);

  /** What a callee takes over from its caller. */
  enum Mode {
    /** The callee gets the rule and shares the resident data. */
    JOIN,
    /** The callee gets only the rule. */
    INHERIT,
    /**
     * The callee gets only the rule, and a class initialiser may call the same method before the
     * caller does.
     */
    INHERIT_AFTER_INITIALISER
  }

  /** An offer that a later one has displaced. It is restored when the later one's region closes. */
  record Offer(MethodEntry callee, RegionFrame caller, Mode mode) {
    void restore() {
      Handoff handoff = caller.handoff();
      handoff.withdraw();
      handoff.offer(callee, caller, mode);
    }
  }

  private @Nullable MethodEntry callee;
  private @Nullable RegionFrame caller;
  private Mode mode = Mode.JOIN;

  static Handoff current() {
    return OF_THREAD.get();
  }

  void offer(MethodEntry entry, RegionFrame from, Mode offered) {
    if (callee != null && caller != null && caller.region != from.region) {
      // A class loader or a class initialiser is running between the earlier caller and its callee.
      if (!from.ends) {
        return;
      }
      from.region.displaced = new Offer(callee, caller, mode);
    }
    withdraw();
    if (!entry.staysExpected) {
      entry.expect(1);
    }
    callee = entry;
    caller = from;
    mode = offered;
  }

  /** Withdraws the offer if this frame made it. */
  void withdraw(RegionFrame from) {
    if (caller == from) {
      withdraw();
    }
  }

  private void withdraw() {
    MethodEntry entry = callee;
    if (entry != null) {
      callee = null;
      caller = null;
      if (!entry.staysExpected) {
        entry.expect(-1);
      }
    }
  }

  /**
   * Takes the offer and returns the callee's frame, or returns null if the offer is not for this
   * method.
   */
  @Nullable RegionFrame take(MethodEntry entry, WovenMethod method) {
    RegionFrame from = caller;
    if (callee != entry || from == null) {
      return null;
    }
    if (mode == Mode.INHERIT_AFTER_INITIALISER
        && !method.environment.classes.fullyInitialised(method.owner())) {
      return null;
    }
    RegionFrame frame = new RegionFrame(method, from, mode == Mode.JOIN, from.rule, this);
    withdraw();
    return frame;
  }

  /** Withdraws the offer if it is for this method, and returns the frame that made it. */
  @Nullable RegionFrame withdrawFor(MethodEntry entry) {
    RegionFrame from = callee == entry ? caller : null;
    if (from != null) {
      withdraw();
    }
    return from;
  }
}
