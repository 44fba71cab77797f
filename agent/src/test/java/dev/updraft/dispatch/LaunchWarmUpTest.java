package dev.updraft.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LaunchWarmUpTest {
  private final LaunchWarmUp warmUp = new LaunchWarmUp();

  @Test
  void launchesThatSaveNothingLoseAllThatTheirColdCodeCosts() {
    double expected = warmUp.loss(0);
    double excused = 0;
    for (int launch = 0; launch < 20_000; launch++) {
      excused += warmUp.launched();
    }
    assertEquals(680e6, expected);
    assertEquals(expected, excused);
    assertEquals(0, warmUp.loss(0));
  }

  @Test
  void launchesThatSaveAMillisecondLoseNothing() {
    assertEquals(0, warmUp.loss(1e6));
  }
}
