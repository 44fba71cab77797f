package dev.updraft.flow;

import java.util.Arrays;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;

/**
 * How many words the operand stack holds as each block starts. The JVM demands that all paths agree
 * on that, so one pass finds it.
 */
final class StackHeights {
  /**
   * By opcode, the words that an instruction adds to the stack, plus 4. The entries of instructions
   * whose effect depends on an operand are not used.
   */
  private static final String CHANGES =
      "45555555566555665544456565444444444444444444443434"
          + "33333232344444444444444444444101011113255566643232"
          + "32323232323232324444333333323232454533445534344413"
          + "31133333322222222454333232344444444445444344334433";

  private final int[] heights;

  StackHeights(MethodFlow flow) {
    heights = new int[flow.blocks().size()];
    Arrays.fill(heights, -1);
    for (Block block : flow.order()) {
      int height = block.index() == 0 ? 0 : heights[block.index()];
      heights[block.index()] = height;
      for (AbstractInsnNode instruction : block.code) {
        height += change(instruction);
      }
      for (Block next : block.next) {
        heights[next.index()] = height;
      }
      for (Block handler : block.catchers) {
        heights[handler.index()] = 1;
      }
    }
  }

  /** It is -1 for a block that is never reached. */
  int at(Block block) {
    return heights[block.index()];
  }

  private static int change(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    return switch (opcode) {
      case Opcodes.LDC -> words(((LdcInsnNode) instruction).cst);
      case Opcodes.GETSTATIC -> words((FieldInsnNode) instruction);
      case Opcodes.PUTSTATIC -> -words((FieldInsnNode) instruction);
      case Opcodes.GETFIELD -> words((FieldInsnNode) instruction) - 1;
      case Opcodes.PUTFIELD -> -words((FieldInsnNode) instruction) - 1;
      case Opcodes.INVOKEVIRTUAL, Opcodes.INVOKESPECIAL, Opcodes.INVOKEINTERFACE ->
          ofCall(((MethodInsnNode) instruction).desc);
      case Opcodes.INVOKESTATIC -> ofCall(((MethodInsnNode) instruction).desc) + 1;
      case Opcodes.INVOKEDYNAMIC -> ofCall(((InvokeDynamicInsnNode) instruction).desc) + 1;
      case Opcodes.MULTIANEWARRAY -> 1 - ((MultiANewArrayInsnNode) instruction).dims;
      default -> CHANGES.charAt(opcode) - '4';
    };
  }

  /** The change that a call with a receiver makes. */
  private static int ofCall(String descriptor) {
    int sizes = Type.getArgumentsAndReturnSizes(descriptor);
    return (sizes & 3) - (sizes >> 2);
  }

  private static int words(FieldInsnNode field) {
    return field.desc.equals("J") || field.desc.equals("D") ? 2 : 1;
  }

  private static int words(Object constant) {
    if (constant instanceof ConstantDynamic computed) {
      return computed.getSize();
    }
    return constant instanceof Long || constant instanceof Double ? 2 : 1;
  }
}
