package dev.updraft.lift;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.driver.Compilation;
import dev.updraft.ir.Pass;
import java.util.Collections;
import org.junit.jupiter.api.Test;

/** What the lifter makes of bytecode, before and after it solves the root. */
class LifterTest {
  static void clamp(float[] a) {
    for (int i = 0; i < a.length; i++) {
      if (a[i] < 0) {
        a[i] = 0;
      }
    }
  }

  @Test
  void branchesBecomeGuardsAndChangedLocalsAreCarried() {
    Compilation loop = Compilation.of(LifterTest.class, "clamp", new float[9]);
    assertEquals(
        """
        for %i0:
          carry %i = i
          %1 = load a[%i] if %i < a.length
          store a[%i] = 0.0f if %i < a.length && %1 < 0.0f
          next %i = %i + 1 -> %i.1
          while %i < a.length
        """,
        loop.ir(Pass.LIFT));
  }

  interface Curve {
    int at(int x);
  }

  record Line(int slope) implements Curve {
    @Override
    public int at(int x) {
      return slope * x;
    }
  }

  static void plot(int[] a, Curve curve) {
    for (int i = 0; i < a.length; i++) {
      a[i] = curve.at(i);
    }
  }

  @Test
  void aVirtualCallIsInlinedForTheReceiverAtEntry() {
    Compilation loop = Compilation.of(LifterTest.class, "plot", new int[9], new Line(2));
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          store a[i + %i0] = curve.slope * (i + %i0)
        exit
        """,
        loop.ir(Pass.INDUCTION));
  }

  record Pair(int x, int y) {}

  static void pairs(int[] a) {
    for (int i = 0; i < a.length; i++) {
      Pair pair = new Pair(i, a[i]);
      a[i] = pair.x() * pair.y();
    }
  }

  @Test
  void anObjectThatAnIterationMakesIsOnlyItsFields() {
    Compilation loop = Compilation.of(LifterTest.class, "pairs", new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          %1 = load a[i + %i0]
          store a[i + %i0] = (i + %i0) * %1
        exit
        """,
        loop.ir(Pass.INDUCTION));
  }

  static void copy(int[] a, int[] b) {
    for (int i = 0; i < a.length; i++) {
      b[i] = a[i] + 1;
    }
  }

  @Test
  void twoNamesOfOneArrayAreOneMemory() {
    Compilation loop =
        Compilation.of(LifterTest.class, "copy", Collections.nCopies(2, new int[9]).toArray());
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          %1 = load a[i + %i0]
          store a[i + %i0] = %1 + 1
        exit
        """,
        loop.ir(Pass.INDUCTION));
  }

  static void firstColumn(int[][] a) {
    for (int i = 0; i < a.length; i++) {
      int[] row = a[i];
      row[0] = row.length;
    }
  }

  @Test
  void rowsOfOneLengthAreSubscriptsOfTheirMatrix() {
    Compilation loop = Compilation.of(LifterTest.class, "firstColumn", (Object) new int[3][3]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          fault exception if i + %i0 < 0
          store a[i + %i0][0] = a[0].length
        exit
        """,
        loop.ir(Pass.INDUCTION));
  }

  @Test
  void raggedRowsAreCheckedAgainstATableOfLengths() {
    Compilation loop =
        Compilation.of(LifterTest.class, "firstColumn", (Object) new int[][] {{1}, {1, 2}});
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          fault exception if i + %i0 < 0
          %1 = load a[].length[i + %i0]
          fault exception if %1 < 0
          %2 = load a[].length[i + %i0]
          fault exception if %2 < 0
          fault exception if 0 >= %2
          store a[i + %i0][0] = %1
        exit
        """,
        loop.ir(Pass.INDUCTION));
  }

  static void locksRarely(int[] a) {
    for (int i = 0; i < a.length; i++) {
      if (a[i] < 0) {
        synchronized (a) {
          a[i] = 0;
        }
      }
      a[i] = i;
    }
  }

  @Test
  void aPathThatCannotBeLiftedBecomesAFault() {
    Compilation loop = Compilation.of(LifterTest.class, "locksRarely", new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          %1 = load a[i + %i0]
          fault synchronized if %1 < 0
          store a[i + %i0] = i + %i0
        exit
        """,
        loop.ir(Pass.INDUCTION));
  }

  static final class Counter {
    int total;
  }

  static void count(int[] a, Counter counter) {
    for (int i = 0; i < a.length; i++) {
      counter.total += a[i];
    }
  }

  @Test
  void aFieldThatTheLoopUpdatesIsCarriedAndStoredAtTheExit() {
    Compilation loop = Compilation.of(LifterTest.class, "count", new int[9], new Counter());
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          carry %1 = counter.total
          %2 = load a[i + %i0]
          next %1 = %1 + %2 -> %3
        exit: counter.total = %3
        """,
        loop.ir(Pass.INDUCTION));
  }

  static void bounded(int[] a, int[] size) {
    for (int i = 0; i < size[0]; i++) {
      a[i] = 1;
    }
  }

  @Test
  void aBoundThatIsKeptInAnArrayIsReadAtEntryAndCheckedBeforeTheLoop() {
    Compilation loop = Compilation.of(LifterTest.class, "bounded", new int[9], new int[] {9});
    assertEquals(
        """
        for %i0:
          carry %i = i
          %1 = load size[0]
          store a[%i] = 1 if %i < %1
          next %i = %i + 1 -> %i.1
          while %i < %1
        """,
        loop.ir(Pass.LIFT));
    assertEquals(
        """
        for %i0:
          carry %i = i
          fault exception if 0 >= size.length
          store a[%i] = 1 if %i < size[0]
          next %i = %i + 1 -> %i.1
          while %i < size[0]
        """,
        loop.ir(Pass.ENTRY_READS));
    assertEquals(
        """
        fault exception if 0 >= size.length
        for %i0:
          carry %i = i
          store a[%i] = 1 if %i < size[0]
          next %i = %i + 1 -> %i.1
          while %i < size[0]
        """,
        loop.ir(Pass.HOIST_CHECKS));
  }

  static void locks(int[] a) {
    for (int i = 0; i < a.length; i++) {
      synchronized (a) {
        a[i] = 0;
      }
    }
  }

  @Test
  void aLoopThatAlwaysTakesALockIsRefused() {
    Compilation loop = Compilation.of(LifterTest.class, "locks", new int[9]);
    assertEquals("synchronized: it takes a lock (line N)", loop.refusal());
  }
}
