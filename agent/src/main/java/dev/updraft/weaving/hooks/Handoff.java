package dev.updraft.weaving.hooks;

import org.jspecify.annotations.Nullable;

/**
 * How a caller passes its region to a woven callee: it leaves a note for its thread, and the
 * callee's first instructions pick the note up. A method that finds no note was called by unguarded
 * code.
 */
final class Handoff {
  private static final ThreadLocal<Handoff> OF_THREAD = ThreadLocal.withInitial(Handoff::new);

  /** What a callee takes over. */
  enum Terms {
    /** The rule and the resident data. */
    JOIN,
    /** Only the rule. */
    INHERIT,
    /** Only the rule, and a class initialiser may get to the method first. */
    INHERIT_AFTER_INITIALISER
  }

  /** A note that has had to make room for another. */
  record Note(MethodEntry callee, RegionFrame caller, Terms terms) {
    void restore() {
      Handoff handoff = caller.handoff();
      handoff.withdraw();
      handoff.offer(callee, caller, terms);
    }
  }

  private @Nullable MethodEntry callee;
  private @Nullable RegionFrame caller;
  private Terms terms = Terms.JOIN;

  static Handoff current() {
    return OF_THREAD.get();
  }

  void offer(MethodEntry entry, RegionFrame from, Terms offered) {
    if (callee != null && caller != null && caller.region != from.region) {
      // A class's loader or initialiser has come between that caller and its callee.
      if (!from.ends) {
        return;
      }
      from.region.displaced = new Note(callee, caller, terms);
    }
    withdraw();
    if (!entry.staysExpected) {
      entry.expect(1);
    }
    callee = entry;
    caller = from;
    terms = offered;
  }

  /** Withdraws the note if this frame left it. */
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

  /** Null if the note is not for this method. */
  @Nullable RegionFrame take(MethodEntry entry, WovenMethod method) {
    RegionFrame from = caller;
    if (callee != entry || from == null) {
      return null;
    }
    if (terms == Terms.INHERIT_AFTER_INITIALISER
        && !method.environment.classes.fullyInitialised(method.owner())) {
      return null;
    }
    RegionFrame frame = new RegionFrame(method, from, terms == Terms.JOIN, from.rule, this);
    withdraw();
    return frame;
  }

  /** Withdraws the note if it is for this method, and returns the frame that left it. */
  @Nullable RegionFrame withdrawFor(MethodEntry entry) {
    RegionFrame from = callee == entry ? caller : null;
    if (from != null) {
      withdraw();
    }
    return from;
  }
}
