package dev.updraft.flow;

import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;

/**
 * Numbers the nodes of a method's code, so that facts about them fit into arrays. The weaver runs
 * in the interpreter while the program waits, and there the first hash code of each node is slow.
 */
final class Positions {
  final AbstractInsnNode[] nodes;
  private final InsnList code;

  Positions(InsnList code) {
    this.code = code;
    this.nodes = code.toArray();
  }

  /** It is -1 for a node of other code. */
  int of(AbstractInsnNode node) {
    int position = code.indexOf(node);
    return position >= 0 && position < nodes.length && nodes[position] == node ? position : -1;
  }
}
