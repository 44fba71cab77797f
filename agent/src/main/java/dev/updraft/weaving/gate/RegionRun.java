package dev.updraft.weaving.gate;

/** One activation of a region, as the gates of its loops see it. */
public final class RegionRun {
  private final String name;
  private long lastSeen;
  private long entries;
  private long launches;
  private long plannedEntries;

  /** The name is that of the method that opened the region. */
  public RegionRun(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  /** The time since the last call of this method, or 0 at the first. */
  public long advance(long now) {
    long elapsed = lastSeen == 0 ? 0 : now - lastSeen;
    lastSeen = now;
    return elapsed;
  }

  /** How many entries of its loops have been timed, but for those within a loop with a plan. */
  public long entries() {
    return entries;
  }

  public void entered() {
    entries++;
  }

  /** How many entries of its loops have been offloaded. */
  public long launches() {
    return launches;
  }

  /** How many entries it has had of loops with a plan, wherever they ran. */
  public long plannedEntries() {
    return plannedEntries;
  }

  public void enteredPlannedLoop() {
    plannedEntries++;
  }

  public void launched() {
    launches++;
  }
}
