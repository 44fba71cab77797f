package dev.updraft.codegen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.Variant;
import dev.updraft.induction.ReductionLoop;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Loop;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import dev.updraft.schedule.Kernel;
import dev.updraft.schedule.ScheduleThresholds;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CKernelTest {
  private final TestLoop loop = new TestLoop();

  @Test
  void aCopyStridesOverItsAxisAndOnlyWritesItsTarget() {
    assertEquals(
        """
        KERNEL void updraft_loop(
            GLOBAL jlong *status,
            jint extent0,
            GLOBAL const jint *RESTRICT m0,
            jlong m0_offset,
            GLOBAL jint *RESTRICT m1,
            jlong m1_offset) {
          jint v2 = 0;
          jint v3 = 0;
          for (juint x = (juint) GROUP_X * WIDTH + LOCAL_X; x < (juint) extent0; x += (juint) GROUPS_X * WIDTH) {
            v2 = x;
            v3 = m0[v2 - m0_offset];
            m1[v2 - m1_offset] = (jint) v3;
          }
        }
        """,
        text(copy(loop), TestLoop.checking()));
  }

  @Test
  void equalKernelsOfDifferentPlansHaveEqualSource() {
    TestLoop other = new TestLoop();
    other.load(other.b, other.n);

    assertEquals(text(copy(loop), TestLoop.checking()), text(copy(other), TestLoop.checking()));
  }

  @Test
  void anInnerLoopIsKeptFromCompilersThatWouldReorderIt() {
    Expr k = loop.pool.variable(Kind.INT);
    List<Statement> body = List.of(loop.store(loop.b, loop.i, k));
    Loop inner =
        new Loop(loop.always, k, loop.n, loop.always, List.of(), body, new Origin("2", ""));

    String text = text(loop.kernel(List.of(), inner), TestLoop.checking());

    assertTrue(text.contains("IN_ORDER for (v"), text);
  }

  @Test
  void aMaskedMemoryRecordsEachStore() {
    Variant masked =
        new Variant(
            Set.of(), Set.of(), Set.of(), Map.of(), Set.of(loop.b), Set.of(), false, Set.of());

    String text = text(copy(loop), masked);

    assertTrue(text.contains("GLOBAL jbyte *RESTRICT m1_mask"), text);
    assertTrue(text.contains("m1_mask[v2 - m1_offset] = 1;"), text);
    assertFalse(text.contains("m0_mask"), text);
  }

  @Test
  void aKernelThatMayFaultReportsItAndDoesNothingAfterAnEarlierFault() {
    Access store = loop.store(loop.b, loop.i.plus(1), loop.i);

    String text = text(loop.kernel(List.of(), store), TestLoop.checking(store));

    assertTrue(
        text.matches("(?s).*status\\[0] != 0\\) goto done;.*\\*fault = 1;.*m0\\[.*done:;.*"), text);
  }

  @Test
  void valuesBeyondTheLastParameterComeFromATable() {
    Expr sum = loop.i;
    for (int k = 1; k <= 200; k++) {
      sum = sum.times(loop.n.plus(k));
    }
    Kernel kernel = loop.kernel(List.of(), loop.store(loop.b, loop.i, sum));
    String text = text(kernel, TestLoop.checking());
    assertEquals(120, text.substring(0, text.indexOf('{')).split(",").length);
    assertTrue(text.contains(" = (jint) table[84];") && !text.contains("table[85]"), text);
  }

  @Test
  void aVeryLongBodyIsSplitIntoFunctionsThatPassOnItsVariablesAndFaults() {
    Access load = loop.load(loop.a, loop.i.plus(1));
    List<Statement> body = new ArrayList<>(List.of(load));
    for (int k = 0; k < 3000; k++) {
      body.add(loop.store(loop.b, loop.i.plus(k), load.value()));
    }
    String text =
        text(loop.kernel(List.of(), body.toArray(Statement[]::new)), TestLoop.checking(load));
    assertTrue(text.matches("(?s)OUTLINED jint part0\\(.*_at = v\\d+;\n  return 0;.*"));
    assertTrue(text.matches("(?s).*KERNEL.*if \\(part0\\([^)]*&v\\d+, fault\\)\\) goto done;.*"));
  }

  private static Kernel copy(TestLoop loop) {
    Access load = loop.load(loop.a, loop.i);
    return loop.kernel(List.of(), load, loop.store(loop.b, loop.i, load.value()));
  }

  private static String text(Kernel kernel, Variant variant) {
    ReductionLoop reductions = ReductionLoop.of(kernel.axes().get(0), false);
    return new CKernel(
            kernel,
            variant,
            reductions,
            MathMode.EXACT,
            ScheduleThresholds.DEFAULT,
            new ArrayList<>())
        .text();
  }
}
