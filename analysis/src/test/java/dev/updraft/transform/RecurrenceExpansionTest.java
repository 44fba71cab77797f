package dev.updraft.transform;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Variant;
import dev.updraft.driver.Compilation;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Pass;
import java.util.List;
import org.junit.jupiter.api.Test;

/** When a recurrence runs ahead of its sweeps, and what a fault in it then leaves to be undone. */
class RecurrenceExpansionTest {
  private static final int ROWS = 500;
  private static final int COLUMNS = 40;

  static void rotate(double[] d, double[][] u, int rows, double f) {
    for (int j = 0; j < d.length - 1; j++) {
      double c = f / (f + d[j]);
      d[j + 1] *= c;
      while (f > 1) {
        f /= 2;
      }
      for (int i = 0; i < rows; i++) {
        u[i][j + 1] += c * u[i][j];
      }
    }
  }

  @Test
  void theRecurrenceRunsFirstAndThenEachRowGetsAThread() {
    Compilation loop = compile("rotate");

    assertEquals(
        "[scalar expansion, interchange]", loop.plan().restructuring().applied().toString());
    assertEquals(ROWS, loop.bind().points(loop.plan()));
  }

  @Test
  void whatIsStoredAfterTheLastPossibleFaultNeedsNoCopy() {
    Compilation loop = compile("rotate");
    Variant variant = loop.bind().variant();

    assertTrue(variant.mayNotEnd());
    assertEquals(
        List.of("d"),
        variant.storedBeforeAFault(loop.plan()).stream()
            .filter(memory -> memory.storage() == Memory.Storage.HOST)
            .map(Memory::name)
            .toList());
  }

  static void rotateByTheResult(double[] d, double[][] u, int rows, double f) {
    for (int j = 0; j < d.length - 1; j++) {
      f = f / (d[j] + u[0][j]);
      for (int i = 0; i < rows; i++) {
        u[i][j + 1] += f * u[i][j];
      }
    }
  }

  @Test
  void aRecurrenceThatReadsWhatTheSweepsStoreKeepsStepWithThem() {
    assertEquals(
        "[a loop on the host]",
        compile("rotateByTheResult").plan().restructuring().applied().toString());
  }

  static void waitInVain(double[] d, double[][] u, int rows, double f) {
    for (int j = 0; j < d.length - 1; j++) {
      double unused = d[j];
      while (unused > 1) {
        unused /= 2;
      }
      for (int i = 0; i < rows; i++) {
        u[i][j + 1] += f * u[i][j];
      }
    }
  }

  @Test
  void aLoopWhoseOnlyEffectIsThatItMayNotEndIsNotTransformedAway() {
    assertFalse(compile("waitInVain").passes().contains(Pass.TRANSFORM));
  }

  private static Compilation compile(String method) {
    return Compilation.of(
        RecurrenceExpansionTest.class,
        method,
        new double[COLUMNS],
        new double[ROWS][COLUMNS],
        ROWS,
        2.0);
  }
}
