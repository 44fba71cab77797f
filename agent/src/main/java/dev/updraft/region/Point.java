package dev.updraft.region;

/** A place in a woven method that calls the agent. */
public class Point {
  final String site;

  public Point(String site) {
    this.site = site;
  }

  /** As the log names it. */
  public final String site() {
    return site;
  }

  /** Whether it is known that resident data could stay if this instruction had no guard. */
  boolean isHarmless(Environment environment) {
    return false;
  }
}
