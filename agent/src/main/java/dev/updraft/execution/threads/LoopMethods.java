package dev.updraft.execution.threads;

import dev.updraft.codegen.Step;
import dev.updraft.ir.Expr;
import java.util.List;

/**
 * Gives each of many loops in a kernel a method of its own. Otherwise the JIT compiles the whole
 * kernel once more for each loop that gets hot, to replace it on the stack. With a dozen loops that
 * takes longer than most programs run, and meanwhile the threads share the profiling code.
 */
final class LoopMethods {
  /** The innermost loops that one method may have. */
  private static final int MOST_LOOPS = 3;

  /** The JIT unrolls a loop with so few constant trips, so it does not count. */
  private static final int UNROLLED_TRIPS = 8;

  private LoopMethods() {}

  /** The same steps, with some loops outlined. */
  static List<Step> separate(List<Step> steps) {
    return loops(steps) <= MOST_LOOPS ? steps : steps.stream().map(LoopMethods::separate).toList();
  }

  private static Step separate(Step step) {
    int loops = loops(step);
    if (loops <= MOST_LOOPS) {
      return loops == 0 ? step : new Step.Outlined(List.of(step));
    }
    if (step instanceof Step.If branch) {
      return new Step.If(branch.condition(), separate(branch.steps()));
    }
    Step.For loop = (Step.For) step;
    return new Step.For(loop.counter(), loop.trips(), separate(loop.steps()), loop.again());
  }

  private static int loops(List<Step> steps) {
    return steps.stream().mapToInt(LoopMethods::loops).sum();
  }

  private static int loops(Step step) {
    if (step instanceof Step.For loop) {
      Expr trips = loop.trips().node();
      boolean isUnrolled = trips.isConstant() && trips.bits() <= UNROLLED_TRIPS;
      return Math.max(isUnrolled ? 0 : 1, loops(loop.steps()));
    }
    return step instanceof Step.If branch ? loops(branch.steps()) : 0;
  }
}
