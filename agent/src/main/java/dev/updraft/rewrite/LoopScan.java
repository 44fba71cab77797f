package dev.updraft.rewrite;

import dev.updraft.region.Instructions;
import dev.updraft.region.StreamPoint;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds loops by their backward jumps, which is far quicker than building a method's control-flow
 * graph.
 */
final class LoopScan {
  private LoopScan() {}

  static boolean hasLoop(MethodNode method) {
    return hasLoopWith(method, false);
  }

  /** Whether some loop stores numbers to an array, multiplies, or computes in floating point. */
  static boolean hasNumericLoop(MethodNode method) {
    return hasLoopWith(method, true);
  }

  /** Whether it hands a loop to the JDK, as {@code IntStream.forEach} does. */
  static boolean hasStreamLoop(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call && StreamPoint.isStreamLoop(call)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasLoopWith(MethodNode method, boolean numeric) {
    InsnList code = method.instructions;
    int position = 0;
    int lastWanted = -1;
    for (AbstractInsnNode instruction : code) {
      if (!numeric || isNumeric(instruction.getOpcode())) {
        lastWanted = position;
      }
      if (lastWanted >= 0
          && instruction instanceof JumpInsnNode jump
          && code.indexOf(jump.label) < lastWanted) {
        return true;
      }
      position++;
    }
    return false;
  }

  private static boolean isNumeric(int opcode) {
    // From IADD on, the opcodes come in fours: int, long, float and double.
    boolean floating =
        opcode >= Opcodes.IADD && opcode <= Opcodes.DNEG && (opcode - Opcodes.IADD) % 4 >= 2;
    return floating
        || opcode == Opcodes.IMUL
        || opcode == Opcodes.LMUL
        || Instructions.writesNumber(opcode);
  }
}
