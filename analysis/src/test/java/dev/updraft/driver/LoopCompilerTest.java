package dev.updraft.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.bind.Section;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Pass;
import dev.updraft.ir.Statements;
import dev.updraft.section.IndexSet;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The driver as a whole, and what binding makes of its plans. */
class LoopCompilerTest {
  static void gather(int[] index, float[] table, float[] a) {
    for (int i = 0; i < a.length; i++) {
      a[i] = table[index[i]];
    }
  }

  @Test
  void theObserverSeesEveryPassInTheOrderOfTheirNames() {
    Compilation loop =
        Compilation.of(LoopCompilerTest.class, "gather", new int[9], new float[5], new float[9]);
    assertEquals(List.copyOf(EnumSet.range(Pass.LIFT, Pass.FISSION)), loop.passes());
  }

  @Test
  void onlyTheSubscriptThatComesFromDataIsChecked() {
    Compilation loop =
        Compilation.of(LoopCompilerTest.class, "gather", new int[9], new float[5], new float[9]);
    assertEquals(
        List.of("table[index[i]]"),
        loop.bind().variant().unproved().stream().map(Origin::text).toList());
  }

  static void eitherArm(float[] a, float[] out) {
    for (int i = 0; i < a.length; i++) {
      if (a[i] > 0) {
        out[i] = 1;
      } else {
        out[i] = a[i];
      }
    }
  }

  @Test
  void anElementThatEitherArmStoresNeedsNoMaskAndNoCopyIn() {
    Compilation loop =
        Compilation.of(LoopCompilerTest.class, "eitherArm", new float[9], new float[9]);
    Memory out = Statements.written(loop.plan().root().body()).iterator().next();
    assertEquals(
        new Section(IndexSet.EMPTY, IndexSet.range(0, 9), IndexSet.range(0, 9), false),
        loop.bind().section(out));
  }

  static final class Errors {
    int code;
  }

  static void check(int[] a, Errors errors) {
    for (int i = 0; i < a.length; i++) {
      if (a[i] < 0) {
        errors.code = errors.code * errors.code + i;
      }
      a[i] = i;
    }
  }

  @Test
  void aFieldThatIsNoReductionIsLeftToTheOriginalLoopIfOnlyARarePathStoresIt() {
    Compilation loop = Compilation.of(LoopCompilerTest.class, "check", new int[9], new Errors());
    assertEquals(
        """
        phase for %i0 < max(a.length - i, 0):
          %1 = load a[i + %i0]
          fault field-store if %1 < 0
          store a[i + %i0] = i + %i0
        exit
        """,
        loop.ir(Pass.FISSION));
  }
}
