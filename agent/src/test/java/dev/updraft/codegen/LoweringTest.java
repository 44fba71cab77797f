package dev.updraft.codegen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import dev.updraft.bind.Variant;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.schedule.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LoweringTest {
  private final TestLoop loop = new TestLoop();
  private final List<Refusal> faults = new ArrayList<>();

  @Test
  void neighboursWithOneGuardShareAnIf() {
    Expr guard = loop.i.below(loop.pool.integer(5));
    Kernel kernel =
        loop.kernel(
            List.of(),
            loop.store(loop.a, loop.i, loop.i).guardedBy(guard),
            loop.store(loop.b, loop.i, loop.i).guardedBy(guard));

    List<Step> body = lower(kernel, TestLoop.checking(), false).body();

    assertEquals(List.of("If"), kinds(body));
    assertEquals(List.of("MemoryAccess", "MemoryAccess"), kinds(((Step.If) body.get(0)).steps()));
  }

  @Test
  void aValueThatIsUsedTwiceIsComputedOnceAndOneKnownAtEntryIsAnArgument() {
    Expr square = loop.n.times(loop.n);
    Expr value = loop.i.times(square);
    Kernel kernel =
        loop.kernel(
            List.of(), loop.store(loop.a, loop.i, value), loop.store(loop.b, loop.i, value));

    Lowering lowering = lower(kernel, TestLoop.checking(), false);

    assertEquals(List.of("Assign", "MemoryAccess", "MemoryAccess"), kinds(lowering.body()));
    assertEquals(List.of(square), lowering.arguments());
  }

  @Test
  void aFunctionThatBothBranchesCallIsComputedOnceBeforeThem() {
    Expr guard = loop.i.below(loop.pool.integer(5));
    Kernel kernel =
        loop.kernel(
            List.of(),
            loop.store(loop.a, loop.i, sineOf(loop.i)).guardedBy(guard),
            loop.store(loop.b, loop.i, sineOf(loop.i)).guardedBy(guard.not()));

    List<Step> body = lower(kernel, TestLoop.checking(), false).body();

    assertEquals(Op.SIN, assertInstanceOf(Step.Assign.class, body.get(0)).target().op());
    assertEquals(1, sinesIn(body));
  }

  @Test
  void aFunctionThatOnlyOneBranchCallsStaysInIt() {
    Expr guard = loop.i.below(loop.pool.integer(5));
    Kernel kernel =
        loop.kernel(List.of(), loop.store(loop.a, loop.i, sineOf(loop.i)).guardedBy(guard));

    assertEquals(List.of("If"), kinds(lower(kernel, TestLoop.checking(), false).body()));
  }

  @Test
  void anUnprovedLoadIsTestedFirstUnlessTheJvmChecksIt() {
    Access load = loop.load(loop.a, loop.i.plus(1));
    Kernel kernel = loop.kernel(List.of(), load);

    List<Step> onDevice = lower(kernel, TestLoop.checking(load), false).body();
    List<Step> inPlace = lower(kernel, TestLoop.checking(load), true).body();

    assertEquals(
        List.of(new Step.Fail(1)),
        assertInstanceOf(Step.If.class, onDevice.get(onDevice.size() - 2)).steps());
    assertFalse(kinds(inPlace).contains("If"));
    assertEquals(1, ((Step.MemoryAccess) inPlace.get(inPlace.size() - 1)).fault());
    assertEquals(List.of(load.check().why()), faults);
  }

  private Expr sineOf(Expr value) {
    return loop.pool.apply(Op.SIN, value.as(Kind.DOUBLE)).as(Kind.INT);
  }

  private static long sinesIn(List<Step> steps) {
    long sines = 0;
    for (Step step : steps) {
      if (step instanceof Step.If branch) {
        sines += sinesIn(branch.steps());
      } else if (step instanceof Step.Assign assign && assign.target().op() == Op.SIN) {
        sines++;
      }
    }
    return sines;
  }

  private Lowering lower(Kernel kernel, Variant variant, boolean inPlace) {
    return new Lowering(kernel, variant, memory -> inPlace, Set.of(), faults);
  }

  private static List<String> kinds(List<Step> steps) {
    return steps.stream().map(step -> step.getClass().getSimpleName()).toList();
  }
}
