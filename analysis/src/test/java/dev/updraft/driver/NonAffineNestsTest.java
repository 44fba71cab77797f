package dev.updraft.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.updraft.bind.Section;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statements;
import dev.updraft.schedule.Kernel;
import dev.updraft.section.IndexSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The threads and the sections of nests that are affine or independent only after some pass. */
class NonAffineNestsTest {
  static void pairs(int[] packed, int n, int gap) {
    int at = 2;
    for (int i = 0; i < n; i++) {
      for (int j = i + 1; j < n; j++) {
        packed[at++] = j;
      }
      at += gap;
    }
  }

  @Test
  void aPackedTriangleGetsAThreadPerPairAndAnExactSection() {
    Compilation loop = compile("pairs", new int[99], 10, 0, 2, 0);

    assertEquals(List.of(2), axes(loop));
    assertEquals(IndexSet.range(2, 47), written(loop).mustWrite());
    assertFalse(loop.bind().variant().mayFault());
  }

  @Test
  void theGapsBetweenPackedRowsAreLeftOut() {
    Section section = written(compile("pairs", new int[99], 4, 1, 2, 0));

    IndexSet rows = IndexSet.range(2, 5).union(IndexSet.range(6, 8)).union(IndexSet.range(9, 10));
    assertEquals(new Section(IndexSet.EMPTY, rows, rows, false), section);
  }

  @Test
  void packedRowsThatOverlapOrPassTheEndAreRefused() {
    assertThrows(Refused.class, compile("pairs", new int[99], 10, -1, 2, 0)::bind);
    assertThrows(Refused.class, compile("pairs", new int[46], 10, 0, 2, 0)::bind);
  }

  static void butterflies(double[] x, int levels) {
    int width = 1 << levels;
    for (int base = 0; base < x.length; base += 1 << levels) {
      double[] pair = new double[2];
      for (int l = 0; l < levels; l++) {
        int half = (int) Math.pow(2, l);
        for (int b = 0; b < width / (2 * half); b++) {
          for (int j = 0; j < half; j++) {
            pair[0] = x[base + 2 * half * b + j];
            pair[1] = x[base + 2 * half * b + j + half];
            x[base + 2 * half * b + j] = pair[0] + pair[1];
            x[base + 2 * half * b + j + half] = pair[0] - pair[1];
          }
        }
      }
    }
  }

  @Test
  void eachStageOfATransformIsAKernelOfItsOwn() {
    // In the third stage half is the constant 4, and so short a loop stays in its thread.
    assertEquals(List.of(3, 3, 2, 3), axes(compile("butterflies", new double[64], 4, 16, 0)));
  }

  static void blocks(int[] cells, int[] start, int[] size) {
    for (int b = 0; b < size.length; b++) {
      for (int i = 0; i < size[b]; i++) {
        cells[start[b] + i] = b;
      }
    }
  }

  @Test
  void blocksFromShortTablesGetAThreadPerCellAndAnExactSection() {
    int[] start = IntStream.range(0, 16).map(b -> b * b).toArray();
    int[] size = IntStream.range(0, 16).map(b -> 2 * b + 1).toArray();
    Compilation loop = compile("blocks", new int[300], start, size);

    assertEquals(List.of(2), axes(loop));
    assertEquals(IndexSet.range(0, 256), written(loop).mustWrite());
    size[9]++;
    assertThrows(Refused.class, compile("blocks", new int[300], start, size)::bind);
  }

  static final class Temporaries {
    double inverse;
  }

  static void throughAField(double[][] m, Temporaries fields, int n) {
    for (int k = 0; k < n; k++) {
      for (int i = 0; i < n; i++) {
        fields.inverse = 1 / m[k][i];
        m[k][i] = fields.inverse * fields.inverse;
      }
    }
  }

  @Test
  void aFieldThatServesAsATemporaryIsFetchedByALastKernel() {
    List<Kernel> kernels =
        compile("throughAField", new double[9][9], new Temporaries(), 9).kernels(true);

    assertEquals(List.of(2, 1), kernels.stream().map(kernel -> kernel.axes().size()).toList());
    assertEquals(List.of(true, false), kernels.stream().map(one -> one.sums().isEmpty()).toList());
  }

  private static Compilation compile(String name, Object... arguments) {
    return Compilation.of(NonAffineNestsTest.class, name, arguments);
  }

  private static List<Integer> axes(Compilation loop) {
    return loop.kernels(true).stream().map(kernel -> kernel.axes().size()).toList();
  }

  private static Section written(Compilation loop) {
    return loop.bind().section(Statements.written(loop.plan().root().body()).iterator().next());
  }
}
