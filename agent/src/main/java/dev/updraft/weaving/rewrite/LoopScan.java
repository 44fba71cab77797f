package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.hooks.Bytecodes;
import dev.updraft.weaving.hooks.StreamPoint;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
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
    InsnList code = method.instructions;
    for (AbstractInsnNode instruction : code) {
      if (instruction instanceof JumpInsnNode jump && Bytecodes.jumpsBack(code, jump)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether some loop computes in floating point, or else multiplies or stores numbers to an array
   * and does no work on objects. The other loops on integers are mostly those of parsers and
   * containers.
   */
  static boolean hasNumericLoop(MethodNode method) {
    InsnList code = method.instructions;
    int position = 0;
    int lastFloating = -1;
    int lastIntegral = -1;
    int lastOnObjects = -1;
    for (AbstractInsnNode instruction : code) {
      int opcode = instruction.getOpcode();
      if (isFloating(opcode)) {
        lastFloating = position;
      } else if (opcode == Opcodes.IMUL
          || opcode == Opcodes.LMUL
          || Bytecodes.writesNumber(opcode)) {
        lastIntegral = position;
      } else if (worksOnObjects(opcode)) {
        lastOnObjects = position;
      } else if (instruction instanceof JumpInsnNode jump
          && Math.max(lastFloating, lastIntegral) >= 0) {
        int start = code.indexOf(jump.label);
        if (start < lastFloating || (start < lastIntegral && lastOnObjects < start)) {
          return true;
        }
      }
      position++;
    }
    return false;
  }

  /** Whether one of some calls lies in a loop. */
  static boolean repeatsCall(MethodNode method, Predicate<MethodInsnNode> wanted) {
    InsnList code = method.instructions;
    int lastCall = -1;
    for (AbstractInsnNode instruction : code) {
      if (instruction instanceof MethodInsnNode call && wanted.test(call)) {
        lastCall = code.indexOf(call);
      } else if (instruction instanceof JumpInsnNode jump && code.indexOf(jump.label) < lastCall) {
        return true;
      }
    }
    return false;
  }

  /** Whether it hands a loop to the JDK, as {@code IntStream.forEach} does. */
  static boolean hasStreamLoop(MethodNode method, boolean overObjectsToo) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call
          && StreamPoint.isStreamLoop(call)
          && (overObjectsToo
              || !(call.owner.equals("java/util/stream/Stream")
                  || StreamPoint.collectsObjects(call)
                  || StreamPoint.isForEachOfList(call)))) {
        return true;
      }
    }
    return false;
  }

  /**
   * The methods of a class that have a loop or call one that does, by name and descriptor. There
   * are none if they would have more than so many instructions in all.
   */
  static Set<String> methodsReachingLoops(ClassNode type, int mostInstructions) {
    Set<String> found = new HashSet<>();
    int instructions = 0;
    for (int before = -1; before != found.size(); ) {
      before = found.size();
      for (MethodNode method : type.methods) {
        if (!method.name.startsWith("<")
            && (hasLoop(method) || callsAny(method, type.name, found))
            && found.add(method.name + method.desc)) {
          instructions += method.instructions.size();
        }
      }
    }
    return instructions > mostInstructions ? Set.of() : found;
  }

  private static boolean callsAny(MethodNode method, String owner, Set<String> callees) {
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof MethodInsnNode call
          && call.owner.equals(owner)
          && callees.contains(call.name + call.desc)) {
        return true;
      }
    }
    return false;
  }

  static boolean isFloating(int opcode) {
    // From IADD on, the opcodes come in fours: int, long, float and double.
    return opcode >= Opcodes.IADD && opcode <= Opcodes.DNEG && (opcode - Opcodes.IADD) % 4 >= 2;
  }

  private static boolean worksOnObjects(int opcode) {
    return switch (opcode) {
      case Opcodes.PUTFIELD,
          Opcodes.PUTSTATIC,
          Opcodes.AASTORE,
          Opcodes.ANEWARRAY,
          Opcodes.NEWARRAY,
          Opcodes.INSTANCEOF,
          Opcodes.INVOKEVIRTUAL,
          Opcodes.INVOKEINTERFACE ->
          true;
      default -> false;
    };
  }
}
