package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Recognises arrays of a small constant length, such as {@code new double[3]}, which HotSpot keeps
 * in registers.
 */
final class SmallArrays {
  /** HotSpot's own limit on the length of an array that it replaces by scalars. */
  private static final int LONGEST = 64;

  private SmallArrays() {}

  /** The constant length of a small allocation, or -1 if the instruction is not one. */
  static int length(AbstractInsnNode allocation) {
    AbstractInsnNode size =
        allocation.getOpcode() == Opcodes.NEWARRAY ? allocation.getPrevious() : null;
    if (size != null
        && size.getOpcode() >= Opcodes.ICONST_0
        && size.getOpcode() <= Opcodes.ICONST_5) {
      return size.getOpcode() - Opcodes.ICONST_0;
    }
    return size instanceof IntInsnNode number
            && size.getOpcode() == Opcodes.BIPUSH
            && number.operand <= LONGEST
        ? Math.max(-1, number.operand)
        : -1;
  }

  /**
   * Returns a placeholder for the array that a local probably holds at a loop's header, if that is
   * a small floating-point array, whose values seldom matter to a proof. Otherwise it returns null.
   */
  static @Nullable Object standIn(MethodBody body, Block header, int slot) {
    for (int i = body.position(header.first()) - 1; i > 0; i--) {
      if (body.original[i] instanceof VarInsnNode store
          && store.getOpcode() == Opcodes.ASTORE
          && store.var == slot) {
        int length = length(body.original[i - 1]);
        int type = length < 0 ? 0 : ((IntInsnNode) body.original[i - 1]).operand;
        return type == Opcodes.T_DOUBLE
            ? new double[length]
            : type == Opcodes.T_FLOAT ? new float[length] : null;
      }
    }
    return null;
  }
}
