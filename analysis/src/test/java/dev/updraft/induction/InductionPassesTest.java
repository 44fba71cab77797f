package dev.updraft.induction;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.driver.Compilation;
import dev.updraft.ir.Pass;
import dev.updraft.lift.Iterations;
import dev.updraft.plan.Promises;
import org.junit.jupiter.api.Test;

/** The passes that solve counters and reductions, on compiled loops. */
class InductionPassesTest {
  static int spread(int[] a, int[] b, int write) {
    for (int read = 0; read < a.length; read++) {
      b[write] = a[read];
      write += 2;
    }
    return write;
  }

  @Test
  void everyIndexThatStepsEvenlyBecomesAFunctionOfTheCounter() {
    Compilation loop =
        Compilation.of(InductionPassesTest.class, "spread", new int[9], new int[18], 0);
    assertEquals(
        """
        for %i0 < max(a.length - read, 0):
          %1 = load a[read + %i0]
          store b[write + %i0 * 2] = %1
        exit: local2 = write + max(a.length - read, 0) * 2
        """,
        loop.ir(Pass.INDUCTION));
  }

  static void backwards(int[] a, int i) {
    for (; i >= 0; i--) {
      a[i] = i;
    }
  }

  @Test
  void aDescendingLoopCountsUpwards() {
    Compilation loop = Compilation.of(InductionPassesTest.class, "backwards", new int[9], 8);
    assertEquals(
        """
        for %i0 < max(i + 1, 0):
          store a[i + %i0 * -1] = i + %i0 * -1
        exit
        """,
        loop.ir(Pass.INDUCTION));
  }

  static int find(int[] a) {
    for (int i = 0; i < a.length; i++) {
      if (a[i] == 7) {
        return i;
      }
    }
    return -1;
  }

  @Test
  void aSearchFindsTheIterationAtWhichTheOriginalGoesOn() {
    Compilation loop = Compilation.of(InductionPassesTest.class, "find", new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          carry %1 = 2147483647
          %2 = load a[i + %i0]
          next %1 = min(%1, %2 == 7 ? %i0 : 2147483647) -> %3
        resume: local1 = i + min(%3, max(a.length - i, 0) - 1)
        """,
        loop.ir(Pass.INDUCTION));
  }

  static void clearUntil(int[] a) {
    for (int i = 0; i < a.length; i++) {
      if (a[i] == 7) {
        return;
      }
      a[i] = 0;
    }
  }

  @Test
  void anEarlyExitFromALoopThatStoresBecomesAFault() {
    Compilation loop = Compilation.of(InductionPassesTest.class, "clearUntil", new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          %1 = load a[i + %i0]
          fault early-exit if %1 == 7
          store a[i + %i0] = 0
        exit
        """,
        loop.ir(Pass.INDUCTION));
  }

  static void firstZero(int[] a, int[] b) {
    for (int i = 0; i < a.length; i++) {
      int j = i;
      while (b[j] != 0) {
        j++;
      }
      a[i] = j;
    }
  }

  @Test
  void aValueFromTheLastIterationOfAnInnerLoopIsCarriedOutOfIt() {
    Compilation loop =
        Compilation.of(InductionPassesTest.class, "firstZero", new int[9], new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          for %i1:
            carry %1 = 0
            %2 = load b[i + %i0 + %i1]
            next %1 = i + %i0 + %i1 -> %3
            while %2 != 0
          store a[i + %i0] = %3
        exit
        """,
        loop.ir(Pass.INDUCTION));
  }

  @Test
  void aSliceRunsAGivenNumberOfIterationsAndSaysWhereToResume() {
    Compilation loop =
        new Compilation(
            InductionPassesTest.class, "backwards", Promises.NONE, Iterations.SLICE, new int[9], 8);
    assertEquals(
        """
        for %i0 < slice:
          store a[i + %i0 * -1] = i + %i0 * -1
        exit: local1 = i + slice * -1
        """,
        loop.ir(Pass.INDUCTION));
  }

  static void untilZero(int[] a) {
    for (int i = 0; a[i] != 0; i++) {
      a[i] = 0;
    }
  }

  @Test
  void aLoopThatEndsOnDataHasNoTripCount() {
    Compilation loop = Compilation.of(InductionPassesTest.class, "untilZero", new int[9]);
    assertEquals(
        "not-counted: the number of its iterations is not known as it starts", loop.refusal());
  }

  static int sum(int[] a, int sum) {
    for (int i = 0; i < a.length; i++) {
      sum += a[i];
    }
    return sum;
  }

  @Test
  void aSumStartsFromZeroAndTheEarlierValueIsAddedAtTheExit() {
    Compilation loop = Compilation.of(InductionPassesTest.class, "sum", new int[9], 5);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          carry %sum = sum
          %1 = load a[i + %i0]
          next %sum = %sum + %1 -> %sum.1
        exit: local1 = %sum.1
        """,
        loop.ir(Pass.DEAD_CODE));
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          carry %sum = 0
          %1 = load a[i + %i0]
          next %sum = %sum + %1 -> %2
        exit: local1 = sum + %2
        """,
        loop.ir(Pass.REDUCTIONS));
  }

  static float floatSum(float[] a) {
    float sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += a[i];
    }
    return sum;
  }

  @Test
  void aSumOfFloatsKeepsItsOrder() {
    Compilation loop = Compilation.of(InductionPassesTest.class, "floatSum", new float[9]);
    assertEquals(
        "float-order: sum is rounded in each iteration, so another order gives another result;"
            + " reassociate: true allows that",
        loop.refusal());
  }

  static int hash(int[] a) {
    int hash = 1;
    for (int i = 0; i < a.length; i++) {
      hash = hash * hash + a[i];
    }
    return hash;
  }

  @Test
  void aRecurrenceIsNoReduction() {
    Compilation loop = Compilation.of(InductionPassesTest.class, "hash", new int[9]);
    assertEquals("carried-value: each iteration needs the hash of the one before", loop.refusal());
  }
}
