package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weaving.hooks.Bytecodes;
import dev.updraft.weaving.hooks.StreamPoint;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Estimates the work of an iteration from bytecode alone, as a gate's threshold needs it. */
public final class LoopOperations {
  private static final int GUESSED_CALL = 30;

  private LoopOperations() {}

  /** The operations of one iteration, with every inner loop counted once. */
  public static double of(NaturalLoop loop) {
    double operations = 0;
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        operations += instruction instanceof MethodInsnNode ? GUESSED_CALL + 0.5 : 0.5;
      }
    }
    return operations;
  }

  /** Whether an instruction computes in floating point or stores a number to an array. */
  public static boolean isNumeric(int opcode) {
    return LoopScan.isFloating(opcode) || Bytecodes.writesNumber(opcode);
  }

  /** Whether the loop may run code of the program, whose work is then not known. */
  public static boolean callsProgram(NaturalLoop loop) {
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        if (instruction instanceof MethodInsnNode call
            && (CallGuards.mayRunProgram(call) || StreamPoint.isStreamLoop(call))) {
          return true;
        }
      }
    }
    return false;
  }
}
