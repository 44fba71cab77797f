package dev.updraft.execution.verify;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.updraft.config.Config;
import dev.updraft.ir.Element;
import dev.updraft.ir.Kind;
import dev.updraft.log.Event;
import dev.updraft.log.MemoryLog;
import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.scope.Scope;
import dev.updraft.section.IndexSet;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

class VerifierTest {
  private static final String SITE = "A#f:3";
  private static final LoopOutcome END = new LoopOutcome(0, List.of());
  private static final IndexSet NONE = IndexSet.EMPTY;
  private static final IndexSet ALL = IndexSet.range(0, 4);

  private final MemoryLog log = new MemoryLog();
  private final Residency residency = new Residency(Config.DEFAULT, log);
  private final Scope scope = residency.newScope();
  private final Verifier verifier = new Verifier(residency, log);
  private final float[] in = {1, 2, 3, 4};
  private final float[] out = {9, 9, 9, 9};

  /** Verifies one loop over {@code in} and {@code out} against another. */
  private void verify(
      Tolerance tolerance,
      BiConsumer<float[], float[]> offloaded,
      BiConsumer<float[], float[]> original) {
    List<ArrayUse> uses =
        List.of(
            new ArrayUse(HostArray.flat(in), "in", ALL, NONE, NONE, true),
            new ArrayUse(HostArray.flat(out), "out", NONE, NONE, ALL, true));
    float[] before = out.clone();
    Comparison comparison =
        verifier.begin(
            scope,
            SITE,
            uses,
            tolerance,
            (any, copies) -> {
              offloaded.accept(
                  (float[]) copies.get(0).array().row(0), (float[]) copies.get(1).array().row(0));
              return END;
            });
    assertArrayEquals(before, out);
    original.accept(in, out);
    comparison.finish(END);
  }

  private void assertReported(String finding) {
    assertEquals(List.of("verify: " + SITE + ": " + finding), log.warnings());
  }

  @Test
  void equalResultsAndAnyTwoNansAreNotReported() {
    verify(
        Tolerance.NONE,
        (x, y) -> y[1] = Float.intBitsToFloat(0xffc00001),
        (x, y) -> y[1] = Float.NaN);
    assertEquals(List.of(), log.warnings());
  }

  @Test
  void onlyTheFirstDifferenceOfALoopIsReported() {
    verify(Tolerance.NONE, (x, y) -> Arrays.fill(y, 2, 4, -0f), (x, y) -> Arrays.fill(y, 2, 4, 0f));
    verify(Tolerance.NONE, (x, y) -> y[0] = 1, (x, y) -> y[0] = 2);
    assertReported("out[2] is 0.0 on the JVM and -0.0 when offloaded; the JVM's result is kept");
  }

  @Test
  void roundingIsAllowedWhereTheConfigAllowsIt() {
    verify(Tolerance.ROUNDING, (x, y) -> y[0] = 1.000001f, (x, y) -> y[0] = 1);
    assertEquals(List.of(), log.warnings());
    verify(Tolerance.ROUNDING, (x, y) -> y[0] = 1.5f, (x, y) -> y[0] = 1);
    assertReported("out[0] is 1.0 on the JVM and 1.5 when offloaded; the JVM's result is kept");
  }

  @Test
  void theLogHasEachNewLargestErrorAsAShareOfTheLargestValue() {
    verify(Tolerance.ROUNDING, (x, y) -> y[0] = 1, (x, y) -> y[0] = 1);
    verify(Tolerance.ROUNDING, (x, y) -> y[0] = 1 + 9 * 0x1p-20f, (x, y) -> y[0] = 1);
    verify(Tolerance.ROUNDING, (x, y) -> y[0] = 1 + 0x1p-20f, (x, y) -> y[0] = 1);
    assertEquals(
        List.of(new Event.Verify(SITE, 0, ""), new Event.Verify(SITE, 0x1p-20, "")),
        log.events(Event.Verify.class));
  }

  @Test
  void aStoreOutsideTheDeclaredSectionIsReported() {
    scope.promises().declare(out, List.of(IndexSet.range(0, 2)), false, true);
    BiConsumer<float[], float[]> loop = (x, y) -> y[1] = y[3] = 5;
    verify(Tolerance.NONE, loop, loop);
    assertReported("it writes out[3], which is outside the declared copyout");
  }

  @Test
  void aLoadOutsideTheDeclaredSectionIsReported() {
    scope.promises().declare(in, List.of(IndexSet.range(0, 1)), true, false);
    BiConsumer<float[], float[]> keeps = (x, y) -> y[0] = x[0];
    verify(Tolerance.NONE, keeps, keeps);
    assertEquals(List.of(), log.warnings());
    BiConsumer<float[], float[]> breaks = (x, y) -> y[0] = x[0] + x[2] + x[3];
    verify(Tolerance.NONE, breaks, breaks);
    assertReported("it reads in[2], which is outside the declared copyin");
    assertArrayEquals(new float[] {1, 2, 3, 4}, in);
  }

  @Test
  void aRowThatIsAlsoUsedAloneHasOneCopy() {
    long[][] m = {{1, 2}, {3, 4}};
    IndexSet two = IndexSet.range(0, 2);
    List<ArrayUse> uses =
        List.of(
            new ArrayUse(HostArray.rows(m, m.clone(), 2, Element.LONG), "m", ALL, ALL, ALL, false),
            new ArrayUse(HostArray.flat(m[1]), "row", two, NONE, NONE, false));
    verifier
        .begin(
            scope,
            SITE,
            uses,
            Tolerance.NONE,
            (any, copies) -> {
              assertSame(copies.get(0).array().row(1), copies.get(1).array().row(0));
              ((long[]) copies.get(1).array().row(0))[0]++;
              return END;
            })
        .finish(END);
    assertReported("m[1][0] is 3 on the JVM and 4 when offloaded; the JVM's result is kept");
  }

  @Test
  void aDifferenceInAVariableIsReported() {
    LongFunction<LoopOutcome> sum =
        bits -> new LoopOutcome(0, List.of(new LoopOutcome.Value("sum", Kind.INT, bits)));
    verifier
        .begin(scope, SITE, List.of(), Tolerance.ROUNDING, (any, copies) -> sum.apply(7))
        .finish(sum.apply(8));
    assertReported("sum is 8 on the JVM and 7 when offloaded; the JVM's result is kept");
  }
}
