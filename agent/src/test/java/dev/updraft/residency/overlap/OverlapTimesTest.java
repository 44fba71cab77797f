package dev.updraft.residency.overlap;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class OverlapTimesTest {
  private static String choices(long plainNanos, long overlappedNanos) {
    OverlapTimes overlapTimes = new OverlapTimes();
    StringBuilder choices = new StringBuilder();
    for (int call = 0; call < 6; call++) {
      overlapTimes.start(1000);
      boolean overlaps = overlapTimes.favoursOverlap();
      overlapTimes.add(call == 0 ? 999 : overlaps ? overlappedNanos : plainNanos, overlaps);
      choices.append(overlaps ? 'o' : 'p');
    }
    return choices.toString();
  }

  @Test
  void afterTryingBothWaysItKeepsTheFaster() {
    assertEquals("opoooo", choices(20, 15));
    assertEquals("opoppp", choices(20, 25));
  }

  @Test
  void itReturnsToOverlapOnceThePlainWayHasBeenSlowerTwice() {
    OverlapTimes times = new OverlapTimes();
    StringBuilder choices = new StringBuilder();
    for (long plainNanos : new long[] {10, 10, 10, 40, 40, 40, 40}) {
      times.start(1000);
      boolean overlaps = times.favoursOverlap();
      times.add(overlaps ? 20 : plainNanos, overlaps);
      choices.append(overlaps ? 'o' : 'p');
    }
    assertEquals("opoppoo", choices.toString());
  }
}
