package dev.updraft.tools.explain;

import dev.updraft.dispatch.Dispatcher;
import dev.updraft.driver.Prediction;
import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Refusal;
import dev.updraft.lift.InitialValues;
import dev.updraft.log.Units;
import dev.updraft.weaving.rewrite.LoopOperations;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;

/** The sizes below which a run leaves a loop alone, although it could be offloaded. */
final class SizeLimits {
  private SizeLimits() {}

  /** Turns the prediction for a loop whose constant number of iterations is too small. */
  static Prediction apply(Prediction prediction, MethodFlow flow, NaturalLoop loop) {
    if (!(prediction instanceof Prediction.Offloaded offloaded) || !isFlat(flow, loop)) {
      return prediction;
    }
    Expr count = offloaded.plan().root().count();
    Expr trips = new InitialValues(flow, loop, count.pool()).apply(count);
    return trips.isConstant() && trips.bits() * longestStep(loop) < leastSpan(loop)
        ? new Prediction.Stays(
            new Refusal(
                Refusal.NOT_PROFITABLE,
                "it has only " + Units.count(trips.bits(), "iteration", "iterations")))
        : prediction;
  }

  /** When a run takes up a loop that can be offloaded. */
  static String describe(MethodFlow flow, NaturalLoop loop) {
    String size =
        isFlat(flow, loop)
            ? "from about "
                + Units.number(leastSpan(loop) / longestStep(loop))
                + " iterations, and only "
            : "only ";
    return size + "once it is hot and where measured times show a gain";
  }

  /** A gate compares the distance that the counter has to go, and not the iterations. */
  private static long longestStep(NaturalLoop loop) {
    long step = 1;
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        if (instruction instanceof IincInsnNode increment) {
          step = Math.max(step, Math.abs(increment.incr));
        }
      }
    }
    return step;
  }

  private static long leastSpan(NaturalLoop loop) {
    return Dispatcher.leastFlatSpan(LoopOperations.of(loop));
  }

  private static boolean isFlat(MethodFlow flow, NaturalLoop loop) {
    return flow.loops().stream().noneMatch(inner -> inner.parent() == loop)
        && !LoopOperations.callsProgram(loop);
  }
}
