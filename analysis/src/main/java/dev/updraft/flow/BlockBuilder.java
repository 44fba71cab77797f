package dev.updraft.flow;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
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

  private final Positions positions;

  /** By position, the block of each instruction; for a label, that of the next instruction. */
  private final @Nullable Block[] holders;

  BlockBuilder(MethodNode method, Positions positions) {
    this.positions = positions;
    this.holders = new Block[positions.nodes.length];
    cut(method);
    for (Block block : all) {
      link(block);
    }
    for (TryCatchBlockNode range : method.tryCatchBlocks) {
      Block handler = holder(range.handler);
      for (int i = position(range.start); i < position(range.end); i++) {
        addOnce(all.get(i).catchers, handler);
      }
    }
  }

  Block holder(AbstractInsnNode node) {
    return Objects.requireNonNull(holders[positions.of(node)]);
  }

  private int position(LabelNode label) {
    Block block = holders[positions.of(label)];
    return block == null ? all.size() : block.index();
  }

  private void cut(MethodNode method) {
    AbstractInsnNode[] nodes = positions.nodes;
    boolean[] borders = borders(method);
    Block block = null;
    int placed = 0;
    for (int i = 0; i < nodes.length; i++) {
      AbstractInsnNode node = nodes[i];
      block = borders[i] ? null : block;
      if (node.getOpcode() >= 0) {
        if (block == null) {
          block = new Block(all.size());
          all.add(block);
        }
        block.code.add(node);
        while (placed <= i) {
          holders[placed++] = block;
        }
        block = !fallsThrough(node) || node instanceof JumpInsnNode ? null : block;
      }
    }
  }

  /** By position, the labels at which a new block starts. */
  private boolean[] borders(MethodNode method) {
    List<LabelNode> labels = new ArrayList<>();
    for (AbstractInsnNode node : positions.nodes) {
      addTargets(node, labels);
    }
    for (TryCatchBlockNode range : method.tryCatchBlocks) {
      labels.addAll(List.of(range.start, range.end, range.handler));
    }
    boolean[] borders = new boolean[holders.length];
    for (LabelNode label : labels) {
      borders[positions.of(label)] = true;
    }
    return borders;
  }

  private void link(Block block) {
    if (fallsThrough(block.last()) && block.index() + 1 < all.size()) {
      block.next.add(all.get(block.index() + 1));
    }
    List<LabelNode> targets = new ArrayList<>();
    addTargets(block.last(), targets);
    for (LabelNode target : targets) {
      addOnce(block.next, holder(target));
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

  private static void addTargets(AbstractInsnNode instruction, List<LabelNode> targets) {
    if (instruction instanceof JumpInsnNode jump) {
      targets.add(jump.label);
    } else if (instruction instanceof TableSwitchInsnNode table) {
      targets.addAll(table.labels);
      targets.add(table.dflt);
    } else if (instruction instanceof LookupSwitchInsnNode lookup) {
      targets.addAll(lookup.labels);
      targets.add(lookup.dflt);
    }
  }

  private static boolean fallsThrough(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    return opcode != Opcodes.ATHROW && (opcode < Opcodes.GOTO || opcode > Opcodes.RETURN);
  }
}
