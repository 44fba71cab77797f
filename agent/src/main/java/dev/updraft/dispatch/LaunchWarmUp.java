package dev.updraft.dispatch;

/**
 * What the agent's own code for a launch costs until HotSpot has compiled it. That is an investment
 * which a program makes once: it is weighed before the driver starts, and is afterwards held
 * against no loop. Times are nanoseconds. Updates race, which at worst miscounts a few launches.
 */
final class LaunchWarmUp {
  /** HotSpot interprets a method for about 200 calls, and profiles it up to about 5,000. */
  private static final int INTERPRETED_LAUNCHES = 200;

  private static final int PROFILED_LAUNCHES = 5000;
  private static final double INTERPRETED = 1_000_000;
  private static final double PROFILED = 100_000;

  private int launches;

  /** Counts a launch, and returns how much longer it probably takes than a later one. */
  double launched() {
    if (launches >= PROFILED_LAUNCHES) {
      return 0;
    }
    return launches++ < INTERPRETED_LAUNCHES ? INTERPRETED : PROFILED;
  }

  /** What is still to be lost on launches that would each save so much if their code were warm. */
  double loss(double saving) {
    int interpreted = Math.max(0, INTERPRETED_LAUNCHES - launches);
    int profiled = Math.max(0, PROFILED_LAUNCHES - launches - interpreted);
    return interpreted * Math.max(0, INTERPRETED - saving)
        + profiled * Math.max(0, PROFILED - saving);
  }
}
