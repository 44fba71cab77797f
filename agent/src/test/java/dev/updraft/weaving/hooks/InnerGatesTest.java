package dev.updraft.weaving.hooks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LoopWeight;
import dev.updraft.weaving.gate.NestState;
import java.lang.invoke.MutableCallSite;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Checks when the gates inside a loop are switched on, with iteration times that the tests supply.
 */
class InnerGatesTest {
  private static final long MILLISECOND = 1_000_000;

  private final InnerGates gates = new InnerGates(new LoopWeight(20, false, false, 40));
  private final MutableCallSite site = gates.callSite();

  @BeforeEach
  void start() {
    gates.start(false, loop -> null);
  }

  @Test
  void iterationsThatAreLongOnlyWhileTheyAreInterpretedChangeNothing() {
    gates.enter(1_000, false);
    for (int i = 0; i < 100; i++) {
      gates.timed(i % 5 == 4 ? 1_000 : 2 * MILLISECOND, 0, NestState.OPEN);
    }
    assertSame(RegionSwitches.OFF, site.getTarget());
    assertFalse(gates.isWorthWeavingCallees());
  }

  @Test
  void longIterationsThatKeepComingBetweenShortOnesSwitchTheGatesOn() {
    gates.enter(1_000, false);
    for (int i = 0; i < 200; i++) {
      gates.timed(i % 3 == 2 ? 1_000 : 2 * MILLISECOND, 0, NestState.OPEN);
    }
    assertSame(RegionSwitches.ON, site.getTarget());
  }

  @Test
  void pausesAmongManyShortIterationsChangeNothing() {
    gates.enter(10_000, false);
    for (int i = 0; i < 10_000; i++) {
      gates.timed(i % 10 == 0 ? 2 * MILLISECOND : 1_000, 0, NestState.OPEN);
    }
    assertSame(RegionSwitches.OFF, site.getTarget());
  }

  @Test
  void oneLongIterationIsEnoughForCalleesAndTheSecondSwitchesTheGatesOn() {
    gates.enter(1_000, false);
    gates.timed(50 * MILLISECOND, 0, NestState.OPEN);
    assertTrue(gates.isWorthWeavingCallees());
    assertSame(RegionSwitches.OFF, site.getTarget());

    gates.timed(50 * MILLISECOND, 0, NestState.OPEN);
    assertSame(RegionSwitches.ON, site.getTarget());
  }

  @Test
  void aLoopOfFewIterationsIsLookedIntoAtOnce() {
    gates.enter(3, false);
    assertTrue(gates.isWorthWeavingCallees());
    assertSame(RegionSwitches.ON, site.getTarget());
  }

  @Test
  void theCalleesOfALoopOfUnknownLengthAreNotPutOff() {
    gates.enter(Gate.UNKNOWN_SPAN, false);
    assertTrue(gates.isWorthWeavingCallees());
  }

  @Test
  void theCalleesOfAnOutermostLoopOfFewStepsAreWovenFromItsFirstStep() {
    gates.enter(20, true);
    assertTrue(gates.isWorthWeavingCallees());
  }

  @Test
  void thoseOfSuchALoopWithinAnotherWaitUntilItsStepsHaveProvedLong() {
    gates.enter(20, false);
    assertFalse(gates.isWorthWeavingCallees());
  }

  @Test
  void aLoopOfFewIterationsThatStaysIdleSwitchesItsGatesOffAgain() {
    gates.markContainsGate();
    gates.enter(3, false);
    int iterations = 0;
    while (gates.countIteration(null, NestState.OPEN)) {
      iterations++;
    }
    assertEquals(2048, iterations);
    assertSame(RegionSwitches.OFF, site.getTarget());
  }
}
