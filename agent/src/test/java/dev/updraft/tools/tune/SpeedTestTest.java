package dev.updraft.tools.tune;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpeedTestTest {
  private static final int ROUNDS = 4_000;

  /** A machine on which one run in four meets other work, and takes up to twice as long. */
  private static long noisy(Random random, double seconds) {
    double slowDown = 1 + 0.05 * Math.abs(random.nextGaussian());
    return (long) (1e9 * seconds * (random.nextInt(4) == 0 ? 1 + random.nextDouble() : slowDown));
  }

  private static double shareAccepted(double speedUp) throws IOException {
    Random random = new Random(1);
    int accepted = 0;
    for (int i = 0; i < ROUNDS; i++) {
      SpeedTest.Result result =
          SpeedTest.compare(() -> noisy(random, 1), () -> noisy(random, 1 / speedUp));
      assertTrue(result.runs() <= 7);
      accepted += result.pays() ? 1 : 0;
    }
    return (double) accepted / ROUNDS;
  }

  @Test
  void noiseHardlyEverPassesForAGain() throws IOException {
    assertTrue(shareAccepted(1) < 0.015, "" + shareAccepted(1));
    assertTrue(shareAccepted(0.9) < 0.007, "" + shareAccepted(0.9));
  }

  @Test
  void noiseSeldomHidesALargeGain() throws IOException {
    assertTrue(shareAccepted(2) > 0.99, "" + shareAccepted(2));
    assertTrue(shareAccepted(1.5) > 0.8, "" + shareAccepted(1.5));
  }

  @Test
  void theSmallerAGainIsTheMoreRunsItTakes() throws IOException {
    assertEquals(new SpeedTest.Result(true, 100, 30, 1), SpeedTest.compare(() -> 100, () -> 30));
    assertEquals(new SpeedTest.Result(true, 100, 50, 2), SpeedTest.compare(() -> 100, () -> 50));
    assertEquals(new SpeedTest.Result(false, 100, 150, 2), SpeedTest.compare(() -> 100, () -> 150));
    assertEquals(new SpeedTest.Result(true, 100, 90, 4), SpeedTest.compare(() -> 100, () -> 90));
    assertFalse(SpeedTest.compare(() -> 100, () -> 97).pays());
  }

  @Test
  void aLoadThatFadesIsNoGain() throws IOException {
    long[] time = {1000};
    SpeedTest.Timer fading = () -> time[0] = time[0] * 9 / 10;
    assertFalse(SpeedTest.compare(fading, fading).pays());
  }

  @Test
  void oneFailureEndsIt() throws IOException {
    Deque<Long> times = new ArrayDeque<>(List.of(50L, Long.MAX_VALUE));
    assertFalse(SpeedTest.compare(() -> 100, times::remove).pays());
  }
}
