package dev.updraft.tools.tune;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Decides whether one way to run the program is faster than another, on a machine whose timings are
 * noisy. The two take turns, so that a change in the machine's load meets both. The runs go on
 * until the order of their times could hardly be chance, which for a large gain is soon.
 */
final class SpeedTest {
  /** A smaller gain is not worth an agent. */
  static final double LEAST_GAIN = 1.05;

  /**
   * For 1 to 4 runs of each, the factor that must lie between the slowest run of one and the
   * fastest of the other.
   */
  private static final double[] CLEAR_GAPS = {3, 1.6, 1.25, 1.03};

  /**
   * For 5, 6 and 7 runs of each, how many pairs of runs may be in the wrong order. These are the
   * one-sided critical values of the Mann-Whitney test at 1%.
   */
  private static final int[] MOST_INVERSIONS = {1, 3, 6};

  /** Makes one more run, and returns its time. */
  interface Timer {
    long time() throws IOException;
  }

  /** The median times, and the runs of each that they come from. */
  record Result(boolean pays, long before, long after, int runs) {}

  private SpeedTest() {}

  /** A candidate that once takes {@code Long.MAX_VALUE} has failed, and does not pay. */
  static Result compare(Timer baseline, Timer candidate) throws IOException {
    List<Long> before = new ArrayList<>();
    List<Long> after = new ArrayList<>();
    for (int runs = 1; ; runs++) {
      before.add(baseline.time());
      after.add(candidate.time());
      boolean failed = after.contains(Long.MAX_VALUE);
      double gain = (double) median(before) / median(after);
      boolean pays = !failed && gain >= LEAST_GAIN && isBeyondChance(before, after);
      boolean hopeless =
          failed
              || gain < 1 / CLEAR_GAPS[1]
              || (runs > 1 && Collections.min(before) <= Collections.min(after) && gain < 1)
              || (runs > 2 && gain < LEAST_GAIN)
              || runs >= CLEAR_GAPS.length + MOST_INVERSIONS.length;
      if (pays || hopeless) {
        return new Result(pays, median(before), median(after), runs);
      }
    }
  }

  private static boolean isBeyondChance(List<Long> before, List<Long> after) {
    int index = after.size() - 1;
    if (index < CLEAR_GAPS.length) {
      return Collections.max(after) * CLEAR_GAPS[index] <= Collections.min(before);
    }
    long inversions =
        after.stream().flatMap(time -> before.stream().filter(other -> other <= time)).count();
    return inversions <= MOST_INVERSIONS[index - CLEAR_GAPS.length];
  }

  /** Of two in the middle it takes the shorter, since noise only ever adds time. */
  private static long median(List<Long> times) {
    return times.stream().sorted().toList().get((times.size() - 1) / 2);
  }
}
