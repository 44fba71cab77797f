package dev.updraft.lift;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Replaces each counter by the value that the code just before the loop gives it. A plan takes
 * {@code i} as it finds it, so for {@code for (i = 0; i < n; i++)} it has {@code a[i:n-i]} where a
 * reader expects {@code a[0:n]}. This serves messages only: a plan can start at any iteration.
 */
public final class InitialValues implements UnaryOperator<Expr> {
  /** Counters are set just before their loop, so the rest of a long block is skipped. */
  private static final int MOST_INSTRUCTIONS = 100;

  /** The most stack slots that an instruction of {@link FrameInstructions} reads. */
  private static final int DEEPEST_READ = 4;

  private final MethodFlow flow;
  private final Exprs pool;
  private final BitSet counters;

  /** A value that is not understood is a fresh variable, and so is not known at entry. */
  private final FrameState frame;

  private final Map<Expr, Expr> done = new HashMap<>();

  public InitialValues(MethodFlow flow, NaturalLoop loop, Exprs pool) {
    this.flow = flow;
    this.pool = pool;
    this.counters = CarriedVariables.storedSlots(loop);
    this.frame = new FrameState(flow.method().maxLocals, Map.of());
    List<Block> entries =
        loop.header().predecessors().stream().filter(block -> !loop.contains(block)).toList();
    if (entries.size() == 1) {
      List<AbstractInsnNode> all = entries.get(0).instructions();
      for (int i = Math.max(0, all.size() - MOST_INSTRUCTIONS); i < all.size(); i++) {
        run(all.get(i), all.subList(i, all.size()));
      }
    }
  }

  @Override
  public Expr apply(Expr expr) {
    if (expr.nodeKind() instanceof NodeKind.Local local) {
      Expr first = counters.get(local.slot()) ? frame.locals[local.slot()] : null;
      return first != null && first.isKnownAtEntry() && first.kind() == expr.kind() ? first : expr;
    }
    Expr result = done.get(expr);
    if (result == null) {
      List<Expr> operands = expr.operands().stream().map(this).toList();
      result =
          operands.equals(expr.operands())
              ? expr
              : pool.make(expr.nodeKind(), expr.kind(), operands);
      done.put(expr, result);
    }
    return result;
  }

  private void run(AbstractInsnNode instruction, List<AbstractInsnNode> rest) {
    while (frame.stackSize() < DEEPEST_READ) {
      frame.pushBottom(pool.variable(Kind.INT));
    }
    if (instruction instanceof IincInsnNode increment) {
      supply(increment.var, Kind.INT, rest);
    } else if (instruction instanceof VarInsnNode load && load.getOpcode() <= Opcodes.ALOAD) {
      supply(load.var, Kind.ofDescriptor("IJFDL".charAt(load.getOpcode() - Opcodes.ILOAD)), rest);
    }
    if (instruction.getOpcode() == Opcodes.ARRAYLENGTH) {
      frame.push(pool.length(frame.pop()));
    } else if (!new FrameInstructions(pool, frame).run(instruction)) {
      frame.clearStack();
    }
  }

  /**
   * Gives a local that is about to be read a value. It stands for itself if nothing changes it from
   * here on, because its name then means the same value to a reader of the loop.
   */
  private void supply(int slot, Kind kind, List<AbstractInsnNode> rest) {
    Expr known = frame.locals[slot];
    if (!counters.get(slot)
        && rest.stream().noneMatch(later -> CarriedVariables.storedSlot(later) == slot)) {
      Expr local = pool.make(new NodeKind.Local(slot), kind, List.of());
      flow.localName(slot, rest.get(0)).ifPresent(name -> pool.named(local, name));
      frame.locals[slot] = local;
    } else if (known == null || known.kind() != kind) {
      frame.locals[slot] = pool.variable(kind);
    }
  }
}
