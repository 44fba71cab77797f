package dev.updraft.rewrite;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** Reads and changes where an instruction leads. */
final class Jumps {
  private Jumps() {}

  static boolean fallsThrough(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    return opcode != Opcodes.ATHROW && (opcode < Opcodes.GOTO || opcode > Opcodes.RETURN);
  }

  static List<LabelNode> targets(AbstractInsnNode instruction) {
    List<LabelNode> targets = new ArrayList<>();
    redirect(
        instruction,
        target -> {
          targets.add(target);
          return target;
        });
    return targets;
  }

  static void redirect(AbstractInsnNode instruction, UnaryOperator<LabelNode> change) {
    if (instruction instanceof JumpInsnNode jump) {
      jump.label = change.apply(jump.label);
    } else if (instruction instanceof TableSwitchInsnNode table) {
      table.labels.replaceAll(change);
      table.dflt = change.apply(table.dflt);
    } else if (instruction instanceof LookupSwitchInsnNode lookup) {
      lookup.labels.replaceAll(change);
      lookup.dflt = change.apply(lookup.dflt);
    }
  }
}
