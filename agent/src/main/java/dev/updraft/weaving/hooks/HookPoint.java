package dev.updraft.weaving.hooks;

/** A place in a woven method that calls the agent. */
public class HookPoint {
  final String site;

  public HookPoint(String site) {
    this.site = site;
  }

  /** The name of this place in the log. */
  public final String site() {
    return site;
  }

  /** Whether it is known that resident data could stay if this instruction had no guard. */
  boolean isHarmless(WovenMethod method) {
    return false;
  }
}
