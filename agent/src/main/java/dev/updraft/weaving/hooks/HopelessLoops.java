package dev.updraft.weaving.hooks;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Tells from a look at its instructions that a loop will not pay, so that no class is rewritten for
 * its sake. The loops of random number generators and of plain sums are such. A wrong answer only
 * affects speed.
 */
final class HopelessLoops {
  /** A flat loop with a constant limit up to this is far below any gate's threshold. */
  private static final int SHORT_LIMIT = 1024;

  /** A sum with up to so many instructions is over before its terms could be copied. */
  private static final int LIGHT_SUM = 24;

  private int instructions;
  private boolean counts;
  private boolean calls;
  private boolean nests;
  private boolean stores;
  private boolean addsFloats;
  private @Nullable AbstractInsnNode firstTest;

  private HopelessLoops() {}

  /**
   * Judges the loop that a backward jump closes.
   *
   * @param mayReorder whether any rule lets a floating-point sum be reordered
   */
  static boolean isOne(InsnList code, JumpInsnNode backward, boolean mayReorder) {
    HopelessLoops loop = new HopelessLoops();
    for (AbstractInsnNode at = backward.label; at != backward; at = at.getNext()) {
      loop.see(at);
      loop.nests |= at instanceof JumpInsnNode jump && Bytecodes.jumpsBack(code, jump);
    }
    boolean isFlat = !loop.calls && !loop.nests;
    boolean isLightSum = loop.addsFloats && !loop.stores && loop.instructions <= LIGHT_SUM;
    return !loop.counts || (isFlat && (loop.hasShortLimit() || (isLightSum && !mayReorder)));
  }

  private void see(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    instructions += opcode >= 0 ? 1 : 0;
    stores |= Bytecodes.writesNumber(opcode) || opcode == Opcodes.PUTFIELD;
    addsFloats |= opcode == Opcodes.FADD || opcode == Opcodes.DADD;
    if (instruction instanceof MethodInsnNode call) {
      calls = true;
      // An iterator or an atomic may count for the loop, and a function may hold loops of its own.
      counts |=
          opcode == Opcodes.INVOKEINTERFACE
              || call.owner.startsWith("java/util/concurrent/atomic/");
    } else if (instruction instanceof JumpInsnNode && firstTest == null) {
      firstTest = instruction;
    }
    boolean steps =
        opcode == Opcodes.IADD
            || opcode == Opcodes.ISUB
            || opcode == Opcodes.LADD
            || opcode == Opcodes.LSUB;
    counts |= instruction instanceof IincInsnNode || (steps && isKept(instruction.getNext()));
  }

  /** Whether an instruction starts to store the value on the stack in a local or a field. */
  private static boolean isKept(AbstractInsnNode next) {
    int opcode = next.getOpcode();
    return opcode == Opcodes.ISTORE
        || opcode == Opcodes.LSTORE
        || opcode == Opcodes.PUTFIELD
        || opcode == Opcodes.PUTSTATIC
        || (opcode >= Opcodes.DUP && opcode <= Opcodes.DUP2_X2)
        || (opcode >= Opcodes.I2B && opcode <= Opcodes.I2S);
  }

  private boolean hasShortLimit() {
    return firstTest != null
        && (firstTest.getOpcode() == Opcodes.IF_ICMPGE
            || firstTest.getOpcode() == Opcodes.IF_ICMPGT)
        && firstTest.getPrevious() instanceof IntInsnNode limit
        && limit.operand > 0
        && limit.operand <= SHORT_LIMIT;
  }
}
