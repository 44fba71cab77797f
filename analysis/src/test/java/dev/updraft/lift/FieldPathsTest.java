package dev.updraft.lift;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Binding;
import dev.updraft.driver.Compilation;
import dev.updraft.ir.Access;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Pass;
import dev.updraft.ir.Statements;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Arrays behind the fields of an array's objects. */
class FieldPathsTest {
  private interface Vector {
    int get(int j);
  }

  private record Row(int[] data) implements Vector {
    @Override
    public int get(int j) {
      return data[j];
    }
  }

  private record Constant(int value) implements Vector {
    @Override
    public int get(int j) {
      return value;
    }
  }

  static void scale(Row[] rows, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < 8; j++) {
        rows[i].data[j] *= 2;
      }
    }
  }

  static void firsts(Vector[] rows, int[] out, int n) {
    for (int i = 0; i < n; i++) {
      out[i] = rows[i].get(0);
    }
  }

  @Test
  void aFieldBetweenTwoSubscriptsIsOneStepOfAnAccess() {
    Compilation loop = Compilation.of(FieldPathsTest.class, "scale", new Row[] {row(), row()}, 2);
    assertEquals(
        """
        phase for %i0 < max(n - i, 0):
          fault exception if i + %i0 < 0 || i + %i0 >= rows.length
          for %i1 < 8:
            %1 = load rows[i + %i0].data[%i1]
            store rows[i + %i0].data[%i1] = %1 * 2
          may spread %i1
        exit
        """,
        loop.ir(Pass.FISSION));
    assertEquals("copy(rows[0:n].data[0:8])", loop.clauses());
    assertFalse(loop.bind().variant().mayFault());
  }

  @Test
  void nullObjectsAndNullArraysAreCheckedAgainstTables() {
    Row[] rows = {row(), null, new Row(null)};
    Compilation loop = Compilation.of(FieldPathsTest.class, "firsts", rows, new int[3], 3);
    assertEquals(
        """
        phase for %i0 < max(n - i, 0):
          fault exception if i + %i0 < 0 || i + %i0 >= rows.length
          %1 = load rows[].length[i + %i0]
          fault exception if %1 < 0
          %2 = load rows[].data.length[i + %i0]
          fault exception if %2 < 0
          fault exception if 0 >= %2
          %3 = load rows[i + %i0].data[0]
          store out[i + %i0] = %3
        exit
        """,
        loop.ir(Pass.FISSION));
  }

  @Test
  void aCallOnObjectsOfTwoClassesTestsEachObjectsClass() {
    Vector[] rows = {row(), new Constant(7)};
    Compilation loop = Compilation.of(FieldPathsTest.class, "firsts", rows, new int[2], 2);
    assertTrue(
        Statements.all(loop.plan().root().body(), Access.class).stream()
            .anyMatch(access -> access.memory().layout() instanceof Layout.ClassTags),
        loop.ir(Pass.FISSION));
  }

  @Test
  void indicesAreLongsOnlyIfThePaddedRowsPassTheRangeOfAnInt() {
    for (int count : new int[] {2047, 2048}) {
      Row[] rows = Collections.nCopies(count, new Row(new int[1 << 20])).toArray(Row[]::new);
      Binding binding =
          Compilation.of(FieldPathsTest.class, "firsts", rows, new int[count], count).bind();
      assertEquals(
          count == 2048 ? List.of("rows[].data") : List.of(),
          binding.variant().wide().stream().map(Memory::name).toList());
    }
  }

  private static Row row() {
    return new Row(new int[8]);
  }
}
