package dev.updraft.dispatch;

import java.util.SplittableRandom;

/** The time on which every choice of placement rests, in nanoseconds. */
public interface Clock {
  long now();

  /** False if the times bear no relation to the work, so that no loop is too short to look at. */
  default boolean isReal() {
    return true;
  }

  /** The operations that even one slow thread gets through in the time of a slice. */
  default double sliceWork() {
    return 20_000_000;
  }

  /** The JVM's clock, or with {@code -Dupdraft.simulated-clock=SEED} one that jumps at random. */
  static Clock ofThisProcess() {
    Long seed = Long.getLong("updraft.simulated-clock");
    return seed == null ? new Real() : new Simulated(seed);
  }

  /** {@link System#nanoTime}. */
  final class Real implements Clock {
    @Override
    public long now() {
      return System.nanoTime();
    }
  }

  /**
   * Advances by anything from microseconds to seconds whenever it is read. Under it the short loops
   * of a test meet every change of placement that a long run could.
   */
  final class Simulated implements Clock {
    private final SplittableRandom random;
    private long now;

    Simulated(long seed) {
      random = new SplittableRandom(seed);
    }

    @Override
    public synchronized long now() {
      now += 1L << random.nextInt(10, 32);
      return now;
    }

    @Override
    public boolean isReal() {
      return false;
    }

    @Override
    public double sliceWork() {
      return 200;
    }
  }
}
