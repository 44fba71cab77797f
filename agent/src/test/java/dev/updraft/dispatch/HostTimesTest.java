package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How the original loop is timed, on a clock that the tests set. */
class HostTimesTest {
  private static final double WORK = 1 << 20;

  private final HostTimes times = new HostTimes();

  @Test
  void aSampleLeavesOutTheTimeInTheGate() {
    times.wantsSample(WORK, 0, 500_000);
    times.wantsSample(WORK, 526_000, 900_000);

    assertEquals(26_000, times.original(WORK));
  }

  @Test
  void laterSamplesComeInPairsAndEverMoreRarely() {
    List<Integer> sampled =
        IntStream.rangeClosed(1, 300)
            .filter(entry -> times.wantsSample(WORK, entry * 1000L, entry * 1000L))
            .boxed()
            .toList();

    assertEquals(List.of(1, 2, 3, 64, 65, 128, 129, 256, 257), sampled);
  }
}
