package dev.updraft.lift;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.driver.Compilation;
import dev.updraft.ir.Access;
import dev.updraft.ir.Evaluator;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Op;
import dev.updraft.ir.PureFunction;
import dev.updraft.ir.Statements;
import dev.updraft.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** Loops whose callees multiply. */
class FunctionsTest {
  private static int changing;

  static void pure(int[] a) {
    for (int i = 0; i < a.length; i++) {
      a[i] = top(i);
    }
  }

  private static int top(int x) {
    return wide(wide(wide(wide(wide(wide(wide(wide(x))))))));
  }

  private static int wide(int x) {
    return deep(deep(deep(deep(deep(deep(deep(deep(x))))))));
  }

  private static int deep(int x) {
    return leaf(leaf(leaf(leaf(leaf(leaf(leaf(leaf(leaf(leaf(leaf(leaf(x))))))))))));
  }

  private static int leaf(int x) {
    return x * x + (x >> 1) * (x >> 2) + (x < 0 ? Integer.bitCount(x) : 3);
  }

  @Test
  void eachLargeCalleeBecomesOneFunctionWithTheJvmsResult() {
    Plan plan = Compilation.of(FunctionsTest.class, "pure", new int[9]).plan();
    Expr value = Statements.all(plan.root().body(), Access.class).get(0).value();

    assertEquals(
        List.of("FunctionsTest.top", "FunctionsTest.wide", "FunctionsTest.deep"), functions(plan));
    Map<Expr, Long> given = new HashMap<>(Map.of(plan.root().counter(), 5L));
    Statements.parts(List.of(value)).stream()
        .filter(part -> part.isKnownAtEntry() && !part.isConstant())
        .forEach(first -> given.put(first, 0L));
    assertEquals(top(5), Evaluator.value(value, given));
  }

  @Test
  void theOperationsAndTheWorkOfAPlanIncludeThoseOfItsFunctions() {
    Compilation loop = Compilation.of(FunctionsTest.class, "pure", new int[9]);
    assertTrue(loop.plan().operations().stream().anyMatch(one -> one.op() == Op.BIT_COUNT));
    assertTrue(loop.bind().work() > 9 * 8 * 8 * 12 * 5);
  }

  static void readsAChangingField(int[] a) {
    for (int i = 0; i < a.length; i++) {
      changing = i;
      a[i] = top(i) + withField(i);
    }
  }

  private static int withField(int x) {
    return wide(x) + changing;
  }

  @Test
  void aCalleeThatReadsAFieldWhichTheLoopChangesIsInlined() {
    Plan plan = Compilation.of(FunctionsTest.class, "readsAChangingField", new int[9]).plan();
    assertEquals(3, functions(plan).size());
    assertTrue(functions(plan).stream().noneMatch(name -> name.endsWith("withField")));
  }

  static void loads(int[] a, int[] b) {
    for (int i = 0; i < a.length; i++) {
      a[i] = far(b, far(b, far(b, far(b, far(b, far(b, far(b, far(b, i))))))));
    }
  }

  private static int far(int[] b, int x) {
    return mid(b, mid(b, mid(b, mid(b, mid(b, mid(b, mid(b, mid(b, x))))))));
  }

  private static int mid(int[] b, int x) {
    return near(b, near(b, near(b, near(b, near(b, near(b, near(b, near(b, x))))))));
  }

  private static int near(int[] b, int x) {
    return next(b, next(b, next(b, next(b, next(b, next(b, next(b, next(b, x))))))));
  }

  private static int next(int[] b, int x) {
    return b[leaf(leaf(x)) & 7];
  }

  @Test
  void calleesThatLoadAreInlinedUpToTheLimit() {
    Compilation loop = Compilation.of(FunctionsTest.class, "loads", new int[9], new int[8]);
    assertEquals("too-large: with its callees it has over 150000 instructions", loop.refusal());
  }

  private static List<String> functions(Plan plan) {
    return Statements.partsWithCallees(Statements.inputs(plan.root().body())).stream()
        .map(Expr::function)
        .filter(Objects::nonNull)
        .distinct()
        .map(PureFunction::name)
        .toList();
  }
}
