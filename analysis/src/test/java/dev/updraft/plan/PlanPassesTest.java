package dev.updraft.plan;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.driver.Compilation;
import dev.updraft.ir.Loop;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Pass;
import dev.updraft.ir.Printable;
import dev.updraft.lift.Iterations;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The passes that make iterations independent, on compiled loops. */
class PlanPassesTest {
  static void differences(int[] a, int[] b, int last) {
    for (int i = 0; i < a.length; i++) {
      b[i] = a[i] - last;
      last = a[i];
    }
  }

  @Test
  void aValueThatIsHandedToTheNextIterationIsLoadedAgain() {
    Compilation loop =
        Compilation.of(PlanPassesTest.class, "differences", new int[9], new int[9], 0);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          carry %last = last
          %1 = load a[i + %i0]
          store b[i + %i0] = %1 - %last
          next %last = %1 -> %last.1
        exit
        """,
        loop.ir(Pass.PRECONDITIONS));
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          carry %last = last
          %1 = load a[i + (%i0 - 1)] if 0 < %i0
          %2 = load a[i + %i0]
          store b[i + %i0] = %2 - (0 < %i0 ? %1 : last)
          next %last = %2 -> %last.1
        exit
        """,
        loop.ir(Pass.SLIDING_WINDOWS));
  }

  static int argMax(int[] a) {
    int best = 0;
    for (int i = 0; i < a.length; i++) {
      if (a[i] > a[best]) {
        best = i;
      }
    }
    return best;
  }

  @Test
  void theBestElementIsCarriedBesideItsIndex() {
    Compilation loop = Compilation.of(PlanPassesTest.class, "argMax", new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          carry %best = best
          %1 = load a[i + %i0]
          %2 = load a[%best]
          next %best = %2 < %1 ? i + %i0 : %best -> %best.1
        exit: local1 = %best.1
        """,
        loop.ir(Pass.SLIDING_WINDOWS));
    assertEquals(
        """
        $1 = 0 < max(a.length - i, 0) && (best < 0 || best >= a.length)
        fault exception if $1
        for %i0 < max(a.length - i, 0):
          carry %best = best
          carry %1 = a[best]
          %2 = load a[i + %i0]
          next %best = %1 < %2 ? i + %i0 : %best -> %best.1
          next %1 = %1 < %2 ? %2 : %1 -> %3
        exit: local1 = %best.1
        """,
        loop.ir(Pass.ARG_MIN_MAX));
  }

  static void histogram(int[] a, int[] bins) {
    for (int i = 0; i < a.length; i++) {
      bins[a[i]]++;
    }
  }

  @Test
  void countsBecomeAtomicAdditions() {
    Compilation loop = Compilation.of(PlanPassesTest.class, "histogram", new int[9], new int[9]);
    assertEquals(
        """
        for %i0 < max(a.length - i, 0):
          %1 = load a[i + %i0]
          atomic bins[%1] += 1
        exit
        """,
        loop.ir(Pass.PRIVATISE));
  }

  static void eliminate(double[][] a, double[] top) {
    for (int i = 0; i < a.length; i++) {
      a[i][0] /= top[0];
      double factor = a[i][0];
      for (int j = 1; j < 9; j++) {
        a[i][j] -= factor * top[j];
      }
    }
  }

  @Test
  void aValueThatAnEarlierPhaseOverwritesIsHandedOnInScratchMemory() {
    Compilation loop =
        Compilation.of(PlanPassesTest.class, "eliminate", new double[9][9], new double[9]);
    assertEquals(
        """
        phase for %i0 < max(a.length - i, 0):
          fault exception if i + %i0 < 0
          %1 = load a[i + %i0][0]
          %2 = load top[0]
          store a[i + %i0][0] = %1 / %2
          store scratch%1[%i0] = %1
        phase for %i0 < max(a.length - i, 0):
          %1 = load scratch%1[%i0]
          %2 = load top[0]
          for %i1 < 8:
            %3 = load a[i + %i0][%i1 + 1]
            %4 = load top[%i1 + 1]
            store a[i + %i0][%i1 + 1] = %3 - %1 / %2 * %4
          may spread %i1
        exit
        """,
        loop.ir(Pass.FISSION));
  }

  static void runningTotal(float[] a) {
    for (int i = 0; i < a.length; i++) {
      a[i] = a[i - 1] + 1;
    }
  }

  @Test
  void aRunningTotalIsRefusedInTheSourcesWords() {
    Compilation loop = Compilation.of(PlanPassesTest.class, "runningTotal", new float[9]);
    assertEquals(
        "dependence: a[i] (line N) is read as a[i-1] by the next iteration", loop.refusal());
  }

  @Test
  void aPromiseOfIndependenceSkipsThatTest() {
    Compilation loop =
        new Compilation(
            PlanPassesTest.class,
            "runningTotal",
            new Promises(false, true, Set.of(), Promises.MOST_AXES, Promises.Group.ANY),
            Iterations.ALL,
            new float[9]);
    assertEquals(1, loop.plan().phases().size());
  }

  static void idle(int[] a) {
    for (int i = 0; i < a.length; i++) {
      nothing();
    }
  }

  private static void nothing() {}

  @Test
  void aLoopWithoutEffectIsRefused() {
    Compilation loop = Compilation.of(PlanPassesTest.class, "idle", new int[9]);
    assertEquals("no-effect: it stores nothing and computes nothing for later", loop.refusal());
  }

  static void fill(int[] a) {
    for (int i = 0; i < a.length; i++) {
      a[i] = 1;
    }
  }

  @Test
  void aChunkTakesItsFirstIterationAndItsCountAsParameters() {
    Compilation loop = Compilation.of(PlanPassesTest.class, "fill", new int[9]);
    Loop chunk = ChunkPlan.of(loop.plan()).plan().root();
    assertEquals(new NodeKind.Parameter("count"), chunk.count().nodeKind());
    Printable body = printer -> printer.statements(List.of(chunk));
    assertEquals(
        """
        for %i0 < count:
          store a[i + (%i0 + first)] = 1
        """,
        body.toText());
  }
}
