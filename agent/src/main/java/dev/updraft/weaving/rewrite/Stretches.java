package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.weaving.hooks.Bytecodes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/**
 * Finds the array accesses that can share a guard.
 *
 * <p>A stretch is a part of a basic block without a call, a lock or a store of a reference. Within
 * it nothing is launched, no array escapes, and an expression such as {@code this.grid} always
 * names the same array. So what a guard has made current on the host stays current to its end.
 */
final class Stretches {
  /** An array with fewer accesses in a stretch keeps a guard on each, which moves less data. */
  private static final int FEWEST_SHARING = 4;

  private final MethodNode method;
  private final Map<AbstractInsnNode, Guard> guards = new HashMap<>();

  /** What the guard before an access must make current. */
  enum Guard {
    ELEMENT,
    ARRAY_FOR_READS,
    ARRAY_FOR_WRITES,
    /** An earlier guard of the stretch covers the access. */
    NONE
  }

  Stretches(MethodNode method) {
    this.method = method;
  }

  /** Whether the stretch ends with this instruction. */
  static boolean ends(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC) {
      return ((FieldInsnNode) instruction).desc.length() > 1;
    }
    return (opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEDYNAMIC)
        || opcode == Opcodes.ASTORE
        || opcode == Opcodes.AASTORE
        || opcode == Opcodes.MONITORENTER
        || opcode == Opcodes.MONITOREXIT;
  }

  /** It is {@link Guard#ELEMENT} in a block that {@link #share} has not seen. */
  Guard guardOf(AbstractInsnNode access) {
    return guards.getOrDefault(access, Guard.ELEMENT);
  }

  /** Lets the accesses of a block share their guards. */
  void share(Block block) {
    Frame<BasicValue> frame = new Frame<>(method.maxLocals, method.maxStack);
    Namer namer = new Namer();
    Map<String, List<AbstractInsnNode>> byArray = new HashMap<>();
    try {
      for (AbstractInsnNode instruction : block.instructions()) {
        boolean writes = Bytecodes.writesNumber(instruction.getOpcode());
        if ((writes || Bytecodes.readsNumber(instruction.getOpcode()))
            && frame.getStackSize() >= (writes ? 3 : 2)
            && frame.getStack(frame.getStackSize() - (writes ? 3 : 2)) instanceof Named array) {
          byArray.computeIfAbsent(array.name, name -> new ArrayList<>()).add(instruction);
        }
        frame.execute(instruction, namer);
        if (ends(instruction)) {
          assign(byArray);
          namer.stretch++;
        }
      }
    } catch (AnalyzerException | IndexOutOfBoundsException e) {
      // The block takes operands from its predecessor, so its other accesses keep their own guards.
    }
    assign(byArray);
  }

  private void assign(Map<String, List<AbstractInsnNode>> byArray) {
    for (List<AbstractInsnNode> accesses : byArray.values()) {
      if (accesses.size() >= FEWEST_SHARING) {
        boolean writes = false;
        for (AbstractInsnNode access : accesses) {
          writes |= Bytecodes.writesNumber(access.getOpcode());
          guards.put(access, Guard.NONE);
        }
        guards.put(accesses.get(0), writes ? Guard.ARRAY_FOR_WRITES : Guard.ARRAY_FOR_READS);
      }
    }
    byArray.clear();
  }

  /** A reference that was loaded along a path of fields. Equal names stand for the same object. */
  private static final class Named extends BasicValue {
    final String name;

    Named(String name) {
      super(Type.getType(Object.class));
      this.name = name;
    }
  }

  /** Each step of a name holds its stretch, because an operand may outlast the stretch's end. */
  private static final class Namer extends BasicInterpreter {
    int stretch;

    Namer() {
      super(Opcodes.ASM9);
    }

    @Override
    public BasicValue copyOperation(AbstractInsnNode instruction, BasicValue value) {
      return switch (instruction.getOpcode()) {
        case Opcodes.ALOAD -> new Named(((VarInsnNode) instruction).var + ";" + stretch);
        case Opcodes.ILOAD, Opcodes.FLOAD -> BasicValue.INT_VALUE;
        case Opcodes.LLOAD, Opcodes.DLOAD -> BasicValue.LONG_VALUE;
        default -> value;
      };
    }

    @Override
    public BasicValue newOperation(AbstractInsnNode instruction) throws AnalyzerException {
      return instruction instanceof FieldInsnNode read && read.desc.length() > 1
          ? member("", read)
          : super.newOperation(instruction);
    }

    @Override
    public @Nullable BasicValue unaryOperation(AbstractInsnNode instruction, BasicValue value)
        throws AnalyzerException {
      return instruction.getOpcode() == Opcodes.GETFIELD
              && instruction instanceof FieldInsnNode read
              && read.desc.length() > 1
              && value instanceof Named holder
          ? member(holder.name, read)
          : super.unaryOperation(instruction, value);
    }

    private Named member(String holder, FieldInsnNode read) {
      return new Named(holder + "." + read.owner + "." + read.name + read.desc + ";" + stretch);
    }
  }
}
