package dev.updraft.flow;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** Cuts a method's code into basic blocks and links them. */
final class BlockBuilder {
  final List<Block> all = new ArrayList<>();

  /** The block of each instruction; for a label, that of the next instruction. */
  final Map<AbstractInsnNode, Block> holders = new HashMap<>();

  BlockBuilder(MethodNode method) {
    cut(method);
    for (Block block : all) {
      link(block);
    }
    for (TryCatchBlockNode range : method.tryCatchBlocks) {
      Block handler = Objects.requireNonNull(holders.get(range.handler));
      for (int i = position(range.start); i < position(range.end); i++) {
        addOnce(all.get(i).catchers, handler);
      }
    }
  }

  private int position(LabelNode label) {
    Block block = holders.get(label);
    return block == null ? all.size() : block.index();
  }

  private void cut(MethodNode method) {
    Set<AbstractInsnNode> borders = new HashSet<>();
    for (AbstractInsnNode instruction : method.instructions) {
      borders.addAll(targets(instruction));
    }
    for (TryCatchBlockNode range : method.tryCatchBlocks) {
      borders.addAll(List.of(range.start, range.end, range.handler));
    }
    List<AbstractInsnNode> waiting = new ArrayList<>();
    boolean fresh = true;
    for (AbstractInsnNode instruction : method.instructions) {
      waiting.add(instruction);
      fresh |= borders.contains(instruction);
      if (instruction.getOpcode() >= 0) {
        if (fresh) {
          all.add(new Block(all.size()));
        }
        Block block = all.get(all.size() - 1);
        block.code.add(instruction);
        waiting.forEach(node -> holders.put(node, block));
        waiting.clear();
        fresh = !fallsThrough(instruction) || instruction instanceof JumpInsnNode;
      }
    }
  }

  private void link(Block block) {
    if (fallsThrough(block.last()) && block.index() + 1 < all.size()) {
      block.next.add(all.get(block.index() + 1));
    }
    for (LabelNode target : targets(block.last())) {
      addOnce(block.next, Objects.requireNonNull(holders.get(target)));
    }
    if (block.last().getOpcode() == Opcodes.RET) {
      for (Block caller : all) {
        if (caller.last().getOpcode() == Opcodes.JSR && caller.index() + 1 < all.size()) {
          addOnce(block.next, all.get(caller.index() + 1));
        }
      }
    }
  }

  private static void addOnce(List<Block> blocks, Block block) {
    if (!blocks.contains(block)) {
      blocks.add(block);
    }
  }

  private static List<LabelNode> targets(AbstractInsnNode instruction) {
    List<LabelNode> targets = new ArrayList<>();
    if (instruction instanceof JumpInsnNode jump) {
      targets.add(jump.label);
    } else if (instruction instanceof TableSwitchInsnNode table) {
      targets.addAll(table.labels);
      targets.add(table.dflt);
    } else if (instruction instanceof LookupSwitchInsnNode lookup) {
      targets.addAll(lookup.labels);
      targets.add(lookup.dflt);
    }
    return targets;
  }

  private static boolean fallsThrough(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    return opcode != Opcodes.ATHROW && (opcode < Opcodes.GOTO || opcode > Opcodes.RETURN);
  }
}
