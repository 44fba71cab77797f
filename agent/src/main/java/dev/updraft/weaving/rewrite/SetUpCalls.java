package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.hooks.Bytecodes;
import java.util.BitSet;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The calls that an unmarked method makes before and after its time loop, which is a loop that
 * calls a marked method. Their callees run under no rule, so guards in them could save only one
 * round trip of the data. A large one is not worth that.
 */
final class SetUpCalls {
  /** Guards delay the first call of a larger method by tens of milliseconds. */
  private static final int LARGEST_GUARDED = 300;

  private final InsnList code;
  private final BitSet inLoops = new BitSet();

  SetUpCalls(MethodNode method) {
    code = method.instructions;
    for (AbstractInsnNode instruction : code) {
      if (instruction instanceof JumpInsnNode jump && Bytecodes.jumpsBack(code, jump)) {
        inLoops.set(code.indexOf(jump.label), code.indexOf(jump));
      }
    }
  }

  /** Whether an instruction of the method is such a call, and its callee is large. */
  boolean isLarge(AbstractInsnNode instruction, MethodNode callee) {
    return instruction instanceof MethodInsnNode
        && callee.instructions.size() > LARGEST_GUARDED
        && !inLoops.get(code.indexOf(instruction));
  }
}
