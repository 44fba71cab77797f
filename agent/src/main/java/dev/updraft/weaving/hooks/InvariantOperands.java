package dev.updraft.weaving.hooks;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.flow.Slot;
import dev.updraft.ir.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * Finds the operands in a loop that can be computed at its header without any effect, such as the
 * limit {@code this.n - 1} or the array {@code rows[i]}. It follows the operand stack within one
 * block only.
 */
public final class InvariantOperands {
  private static final int DEEPEST = 6;

  /** The number of placeholders that stand for whatever is on the stack when a block starts. */
  private static final int UNKNOWN_OPERANDS = 8;

  private static final SourceValue NARROW = new SourceValue(1);
  private static final SourceValue WIDE = new SourceValue(2);

  private final MethodFlow flow;
  private final Map<Integer, Kind> liveIns = new HashMap<>();
  private final BitSet changedLocals = new BitSet();
  private final Set<String> changedFields = new HashSet<>();
  private final Map<AbstractInsnNode, List<SourceValue>> stackTops = new HashMap<>();
  private final Set<Block> followed = new HashSet<>();
  private boolean changesRows;

  /** A copy of an instruction, and what it is applied to. */
  public record Expression(AbstractInsnNode instruction, List<Expression> operands) {}

  public InvariantOperands(MethodFlow flow, NaturalLoop loop, LoopBoundary boundary) {
    this.flow = flow;
    for (Slot slot : boundary.liveIns()) {
      liveIns.put(slot.index(), slot.kind());
    }
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        int opcode = instruction.getOpcode();
        if (opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE) {
          changedLocals.set(((VarInsnNode) instruction).var);
        } else if (instruction instanceof IincInsnNode increment) {
          changedLocals.set(increment.var);
        } else if (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC) {
          changedFields.add(((FieldInsnNode) instruction).name);
        }
        changesRows |= opcode == Opcodes.AASTORE;
      }
    }
  }

  /** Whether the loop assigns to a local. */
  public boolean changes(int slot) {
    return changedLocals.get(slot);
  }

  /** Whether an expression has a local that the loop assigns to. */
  public boolean varies(Expression expression) {
    boolean varies = expression.instruction instanceof VarInsnNode load && changes(load.var);
    for (Expression operand : expression.operands) {
      varies |= varies(operand);
    }
    return varies;
  }

  /**
   * An operand of an instruction in the loop, or null if it cannot be computed at the header.
   *
   * @param belowTop 0 for the operand on top of the stack, and at most 2 unless the user is a call
   */
  public @Nullable Expression of(AbstractInsnNode user, int belowTop) {
    Block block = flow.blockOf(user);
    if (followed.add(block)) {
      follow(block);
    }
    return operand(user, belowTop, DEEPEST);
  }

  private void follow(Block block) {
    MethodNode method = flow.method();
    Frame<SourceValue> frame = new Frame<>(method.maxLocals, method.maxStack + UNKNOWN_OPERANDS);
    ThroughCopies interpreter = new ThroughCopies();
    for (int i = 0; i < UNKNOWN_OPERANDS; i++) {
      frame.push(NARROW);
    }
    try {
      for (AbstractInsnNode instruction : block.instructions()) {
        int top = frame.getStackSize() - 1;
        if (top < 2) {
          // The block has taken too many operands from its predecessor.
          return;
        }
        int count = instruction instanceof MethodInsnNode ? top + 1 : 3;
        List<SourceValue> operands = new ArrayList<>(count);
        for (int below = 0; below < count; below++) {
          operands.add(frame.getStack(top - below));
        }
        stackTops.put(instruction, operands);
        frame.execute(instruction, interpreter);
      }
    } catch (AnalyzerException | IndexOutOfBoundsException e) {
      // The block takes more or wider operands from its predecessor, so the rest of it stays
      // unknown.
    }
  }

  private @Nullable Expression operand(AbstractInsnNode user, int belowTop, int depth) {
    List<SourceValue> top = stackTops.get(user);
    if (top == null
        || belowTop >= top.size()
        || top.get(belowTop).insns.size() != 1
        || depth == 0) {
      return null;
    }
    AbstractInsnNode maker = top.get(belowTop).insns.iterator().next();
    int arity = arity(maker);
    List<Expression> operands = new ArrayList<>();
    for (int below = arity - 1; below >= 0; below--) {
      Expression operand = operand(maker, below, depth - 1);
      if (operand == null) {
        return null;
      }
      operands.add(operand);
    }
    return arity < 0 ? null : new Expression(maker.clone(Map.of()), operands);
  }

  /** How many operands an instruction takes, or -1 if it cannot be repeated at the header. */
  private int arity(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (instruction instanceof VarInsnNode load) {
      Kind kind = liveIns.get(load.var);
      boolean readable =
          opcode == Opcodes.ALOAD
              ? kind == Kind.REF && !changes(load.var)
              : kind == (opcode == Opcodes.ILOAD ? Kind.INT : Kind.LONG) && opcode <= Opcodes.LLOAD;
      return readable ? 0 : -1;
    }
    if (instruction instanceof FieldInsnNode read) {
      return changedFields.contains(read.name) ? -1 : opcode == Opcodes.GETFIELD ? 1 : 0;
    }
    return switch (opcode) {
      case Opcodes.LDC -> ((LdcInsnNode) instruction).cst instanceof Number ? 0 : -1;
      case Opcodes.ARRAYLENGTH, Opcodes.I2L, Opcodes.INEG -> 1;
      case Opcodes.AALOAD -> changesRows ? -1 : 2;
      case Opcodes.IDIV -> dividesByConstant(instruction) ? 2 : -1;
      case Opcodes.IADD, Opcodes.ISUB, Opcodes.IMUL, Opcodes.ISHL, Opcodes.ISHR, Opcodes.IAND -> 2;
      case Opcodes.LADD, Opcodes.LSUB, Opcodes.LMUL, Opcodes.LCMP -> 2;
      default -> opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.SIPUSH ? 0 : -1;
    };
  }

  private static boolean dividesByConstant(AbstractInsnNode division) {
    AbstractInsnNode divisor = division.getPrevious();
    return (divisor.getOpcode() > Opcodes.ICONST_0 && divisor.getOpcode() <= Opcodes.ICONST_5)
        || (divisor.getOpcode() != Opcodes.NEWARRAY
            && divisor instanceof IntInsnNode number
            && number.operand != 0);
  }

  /**
   * An interpreter in which a duplicated value keeps the source of its original, and a load of a
   * local is itself the source.
   */
  private static final class ThroughCopies extends SourceInterpreter {
    ThroughCopies() {
      super(Opcodes.ASM9);
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
      int opcode = instruction.getOpcode();
      if (opcode <= Opcodes.ALOAD) {
        return new SourceValue(
            opcode == Opcodes.LLOAD || opcode == Opcodes.DLOAD ? 2 : 1, instruction);
      }
      return instruction instanceof VarInsnNode ? (value.size == 2 ? WIDE : NARROW) : value;
    }

    @Override
    public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
      return instruction instanceof IincInsnNode
          ? NARROW
          : super.unaryOperation(instruction, value);
    }
  }
}
