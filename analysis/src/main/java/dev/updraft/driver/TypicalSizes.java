package dev.updraft.driver;

import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.lift.InitialValues;
import java.util.BitSet;
import java.util.function.ToLongFunction;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;

/**
 * Stands in for the values at an entry where no program is running, so that {@code explain} can
 * tell whether a loop would be transformed. Numbers are small, and arrays are long enough for any
 * index that is computed from them.
 */
final class TypicalSizes implements ToLongFunction<Expr> {
  private static final int SIZE = 256;
  private static final int COUNTER = 64;
  private static final int LONG_ENOUGH = 1 << 26;

  private final InitialValues starts;
  private final BitSet counters = new BitSet();
  private final ExprInterpreter values =
      new ExprInterpreter() {
        @Override
        protected long input(Expr expr) {
          NodeKind node = expr.nodeKind();
          if (expr.kind() == Kind.BOOL) {
            return node instanceof NodeKind.Same ? 0 : 1;
          }
          return node instanceof NodeKind.Local local && counters.get(local.slot())
              ? COUNTER
              : SIZE;
        }
      };

  TypicalSizes(MethodFlow flow, NaturalLoop loop, Exprs pool) {
    starts = new InitialValues(flow, loop, pool);
    for (AbstractInsnNode instruction : flow.method().instructions) {
      if (instruction instanceof IincInsnNode increment) {
        counters.set(increment.var);
      }
    }
  }

  /** The length of an array is asked for on its own only to check subscripts against it. */
  @Override
  public long applyAsLong(Expr expr) {
    return expr.nodeKind() instanceof NodeKind.Extent
        ? LONG_ENOUGH
        : values.applyAsLong(starts.apply(expr));
  }
}
