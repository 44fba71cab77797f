package dev.updraft.optimise;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.driver.Compilation;
import dev.updraft.ir.Pass;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The passes that save loads and stores, on compiled loops. */
class OptimisePassesTest {
  static void weigh(int[] a, int[] w, int[] b) {
    for (int i = 0; i < a.length; i++) {
      for (int k = 0; k < 8; k++) {
        a[i] += w[i] * b[k];
      }
    }
  }

  @Test
  void anInvariantLoadIsHoistedAndAnUpdatedElementIsKeptInAVariable() {
    Compilation loop =
        Compilation.of(OptimisePassesTest.class, "weigh", new int[9], new int[9], new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          %1 = load w[i + %i0]
          %2 = load a[i + %i0]
          for %i1 < 8:
            carry %3 = %2
            %4 = load b[%i1]
            next %3 = %3 + %1 * %4 -> %5
          store a[i + %i0] = %5
        exit
        """,
        loop.ir(Pass.HOIST));
  }

  static void twice(int[] a, int[] b) {
    for (int i = 0; i < a.length; i++) {
      a[i] = i;
      b[i] = a[i] * 2;
    }
  }

  @Test
  void aLoadOfWhatWasJustStoredIsForwarded() {
    Compilation loop = Compilation.of(OptimisePassesTest.class, "twice", new int[9], new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          store a[i + %i0] = i + %i0
          %1 = load a[i + %i0]
          store b[i + %i0] = %1 * 2
        exit
        """,
        loop.ir(Pass.HOIST));
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          store a[i + %i0] = i + %i0
          store b[i + %i0] = (i + %i0) * 2
        exit
        """,
        loop.ir(Pass.FORWARD));
  }

  static void stages(int[] a, int[] b, int k) {
    for (int i = 0; i < a.length; i++) {
      a[i] = 1;
      a[i] += 2;
      b[i] = a[k];
      a[i] = 4;
      if (i < k) {
        a[i] = 5;
      }
    }
  }

  @Test
  void aStoreIsDroppedOnlyIfItIsSureToBeOverwrittenUnread() {
    Compilation loop =
        Compilation.of(OptimisePassesTest.class, "stages", new int[9], new int[9], 3);
    assertEquals(
        List.of("3", "4", "5"),
        loop.ir(Pass.FORWARD)
            .lines()
            .filter(line -> line.contains("store a["))
            .map(line -> line.replaceAll(".*] = (\\d).*", "$1"))
            .toList());
  }

  static void overwrite(int[] a, int[] b, int k) {
    for (int i = 0; i < a.length; i++) {
      a[i] = 1;
      a[k] = 2;
      b[i] = a[i];
    }
  }

  @Test
  void aStoreThatMayOverwriteTheElementStopsForwarding() {
    Compilation loop =
        Compilation.of(OptimisePassesTest.class, "overwrite", new int[9], new int[9], 3);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          store a[i + %i0] = 1
          store a[k] = 2
          %1 = load a[i + %i0]
          store b[i + %i0] = %1
        exit
        """,
        loop.ir(Pass.FORWARD));
  }

  static void divide(int[] a, int d) {
    for (int i = 0; i < a.length; i++) {
      for (int k = 0; k < 8; k++) {
        a[i] /= d;
      }
    }
  }

  @Test
  void anInvariantCheckBecomesAPrecondition() {
    Compilation loop = Compilation.of(OptimisePassesTest.class, "divide", new int[9], 2);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          fault exception if d == 0
          %1 = load a[i + %i0]
          for %i1 < 8:
            carry %2 = %1
            next %2 = %2 / d -> %3
          store a[i + %i0] = %3
        exit
        """,
        loop.ir(Pass.FORWARD));
    assertEquals(
        """
        fault exception if d == 0 && 0 < max(a.length - i, 0)
        for %i0 < max(a.length - i, 0):
          %1 = load a[i + %i0]
          for %i1 < 8:
            carry %2 = %1
            next %2 = %2 / d -> %3
          store a[i + %i0] = %3
        exit
        """,
        loop.ir(Pass.PRECONDITIONS));
  }

  static void ignore(int[] a, int[] b) {
    for (int i = 0; i < a.length; i++) {
      a[i] = b[i] * 0;
    }
  }

  @Test
  void aLoadThatNothingUsesLeavesOnlyItsBoundsCheck() {
    Compilation loop = Compilation.of(OptimisePassesTest.class, "ignore", new int[9], new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          %1 = load b[i + %i0]
          store a[i + %i0] = 0
        exit
        """,
        loop.ir(Pass.ARG_MIN_MAX));
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          fault exception if i + %i0 < 0 || i + %i0 >= b.length
          store a[i + %i0] = 0
        exit
        """,
        loop.ir(Pass.DEAD_CODE));
  }
}
