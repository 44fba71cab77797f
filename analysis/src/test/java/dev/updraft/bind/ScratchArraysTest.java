package dev.updraft.bind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.driver.Compilation;
import dev.updraft.ir.Access;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** In which loops a work array proves private, and the phases that a device gets for it. */
class ScratchArraysTest {
  static void smooth(int[] u, int[] r, int[] line, int n) {
    for (int k = 0; k < n; k++) {
      for (int j = 0; j < 20; j++) {
        for (int i = 0; i < 20; i++) {
          line[i] = u[i + 20 * j];
        }
        for (int i = 0; i < 19; i++) {
          r[i + 20 * j + 400 * k] = line[i + 1];
        }
      }
    }
  }

  @Test
  void loopsSideBySideGetAPhaseEachAndShareAContiguousCopy() {
    Compilation loop = compile("smooth", new int[400], new int[800], new int[99], 2);

    assertEquals(List.of(2, 2), spreadLoops(loop));
    assertEquals(List.of(false), interleaved(loop));
    Memory line = loop.plan().scratch().iterator().next();
    assertEquals(
        new Section(IndexSet.EMPTY, IndexSet.range(0, 20), IndexSet.range(0, 20), false),
        loop.bind().section(line));
  }

  static void complexLines(double[] z, double[] line, int n) {
    for (int k = 0; k < n; k++) {
      for (int i = 0; i < n; i++) {
        line[2 * i] = z[2 * (k * n + i)];
      }
      z[2 * k * n + 1] = line[2];
    }
  }

  @Test
  void neighbouringThreadsShareALineEvenIfItsStrideIsTwo() {
    Compilation loop = compile("complexLines", new double[200], new double[20], 10);

    assertEquals(loop.plan().root().counter(), loop.kernels(true).get(0).axes().get(1).counter());
  }

  static void blocks(double[] u, double[] jacobians, int n) {
    for (int k = 0; k < n; k++) {
      for (int i = 0; i < n; i++) {
        jacobians[25 * i] = u[k * n + i];
      }
      u[k * n] = jacobians[25];
    }
  }

  @Test
  void copiesOfWhichEachThreadFillsABlockAreInterleaved() {
    assertEquals(List.of(true), interleaved(compile("blocks", new double[36], new double[150], 6)));
  }

  static void eliminate(double[][][] u, double[][] w, int n) {
    for (int k = 0; k < n; k++) {
      for (int j = 0; j < n; j++) {
        w[1][0] = u[k][j][0];
        for (int i = 1; i < n; i++) {
          w[1][i] = u[k][j][i] / (2 - w[1][i - 1]);
        }
        for (int i = n - 2; i >= 0; i--) {
          u[k][j][i] -= w[1][i] * u[k][j][i + 1];
        }
      }
    }
  }

  @Test
  void aRecurrenceAlongARowIsPrivateAndItsCopiesAreInterleaved() {
    Compilation loop = compile("eliminate", new double[6][6][6], new double[2][6], 6);

    assertEquals(List.of(1), spreadLoops(loop));
    assertEquals(List.of(true), interleaved(loop));
  }

  static void sinceTheLastRow(int[][][] u, int[] line, int n) {
    for (int k = 0; k < n; k++) {
      for (int i = 0; i < n; i++) {
        line[i] = 0;
      }
      for (int j = 0; j < n; j++) {
        for (int i = j; i < n; i++) {
          line[i] = u[k][j][i];
        }
        for (int i = 0; i < n; i++) {
          u[k][j][i] = line[n - 1 - i];
        }
      }
    }
  }

  @Test
  void anArrayThatPassesValuesAlongAnInnerLoopIsPrivateInTheRootAlone() {
    Compilation loop = compile("sinceTheLastRow", new int[6][6][6], new int[6], 6);

    assertEquals(Set.of(loop.plan().root().counter()), loop.bind().variant().privateIn().keySet());
    assertEquals(List.of(1, 0), spreadLoops(loop));
  }

  static void readAfterwards(int[][][] u, int[] line, int n) {
    for (int k = 0; k < n; k++) {
      for (int j = 0; j < n; j++) {
        for (int i = 0; i < n; i++) {
          line[i] = u[k][j][i];
        }
      }
      for (int i = 0; i < n; i++) {
        u[k][0][i] = line[i];
      }
    }
  }

  @Test
  void anArrayIsNotPrivateInALoopWhoseLastValuesAreReadAfterIt() {
    Compilation loop = compile("readAfterwards", new int[6][6][6], new int[6], 6);

    assertEquals(Set.of(loop.plan().root().counter()), loop.bind().variant().privateIn().keySet());
  }

  static void window(int[] out, int[] line, int stored, int shrink) {
    for (int k = 0; k < out.length; k++) {
      for (int i = 0; i < stored - shrink * k; i++) {
        line[i] = k;
      }
      out[k] = line[3];
    }
  }

  @Test
  void aRefusalSaysWhyAnArrayIsNotPrivate() {
    assertEquals(
        "an iteration may read what another left in line",
        refusal(compile("window", new int[4], new int[9], 3, 0)));
    assertEquals(
        "the last iteration may not overwrite all that the others leave in line",
        refusal(compile("window", new int[4], new int[9], 9, 1)));
  }

  static void clearsTheFirstRow(int[][] m) {
    for (int k = 0; k < m.length; k++) {
      for (int i = 0; k == 0 && i < 9; i++) {
        m[0][i] = 0;
      }
      m[k][3] += m[k][4];
    }
  }

  @Test
  void anArrayThatOnlyLooksLikeScratchIsTestedLikeAnyOther() {
    Compilation loop = compile("clearsTheFirstRow", (Object) new int[4][9]);

    assertEquals(1, loop.plan().scratch().size());
    assertEquals(Map.of(), loop.bind().variant().privateIn());
  }

  private static Compilation compile(String method, Object... arguments) {
    return Compilation.of(ScratchArraysTest.class, method, arguments);
  }

  private static String refusal(Compilation loop) {
    return assertThrows(Refused.class, loop::bind).refusal().detail();
  }

  private static List<Integer> spreadLoops(Compilation loop) {
    return loop.bind().variant().phases(loop.plan()).stream()
        .map(phase -> phase.candidates().size())
        .toList();
  }

  /** For each set of copies, whether the root's counter is not its first subscript. */
  private static List<Boolean> interleaved(Compilation loop) {
    return loop.bind().variant().phases(loop.plan()).stream()
        .flatMap(phase -> Statements.all(phase.body(), Access.class).stream())
        .filter(access -> access.memory().storage() == Memory.Storage.SCRATCH)
        .map(access -> !access.subscripts().get(0).equals(loop.plan().root().counter()))
        .distinct()
        .toList();
  }
}
