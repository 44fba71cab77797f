package dev.updraft.rewrite;

import dev.updraft.flow.Block;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * A method's whole original code once more, for the calls that are in no region. Its only addition
 * is an alarm before each outermost loop, which leads a long loop to its gate after all.
 */
final class PlainVersion {
  final LabelNode start = new LabelNode();

  private final Body body;
  private final InsnList code = new InsnList();
  private final AbstractInsnNode[] copies;
  private final Map<LabelNode, LabelNode> labels = new HashMap<>();
  private final List<TryCatchBlockNode> handlers = new ArrayList<>();
  private final List<LocalVariableNode> variables = new ArrayList<>();
  private boolean locks;

  /** Call this before the method is changed. */
  PlainVersion(Body body) {
    this.body = body;
    for (AbstractInsnNode node : body.original) {
      if (node instanceof LabelNode label) {
        labels.put(label, new LabelNode());
      }
      locks |= node.getOpcode() == Opcodes.MONITORENTER;
    }
    copies = new AbstractInsnNode[body.original.length];
    for (int i = 0; i < copies.length; i++) {
      copies[i] = body.original[i].clone(labels);
      code.add(copies[i]);
    }
    for (TryCatchBlockNode range : body.method.tryCatchBlocks) {
      handlers.add(
          new TryCatchBlockNode(
              copy(range.start), copy(range.end), copy(range.handler), range.type));
    }
    if (body.method.localVariables != null) {
      for (LocalVariableNode local : body.method.localVariables) {
        variables.add(
            new LocalVariableNode(
                local.name,
                local.desc,
                local.signature,
                copy(local.start),
                copy(local.end),
                local.index));
      }
    }
  }

  /** Puts an alarm on each way into a loop that is not a branch. */
  void addAlarm(WovenLoop woven, int id) {
    if (locks) {
      // HotSpot does not compile a method that takes a lock in one version and frees it in another.
      return;
    }
    Block header = woven.loop.header();
    LabelNode plain = new LabelNode();
    code.insertBefore(copies[body.start(header)], plain);
    if (header.index() == 0) {
      code.insertBefore(plain, woven.alarm(id, plain).code);
    }
    for (Block before : header.predecessors()) {
      AbstractInsnNode last = copies[body.position(before.last())];
      if (woven.loop.contains(before) || !before.successors().contains(header)) {
        continue;
      }
      if (last.getOpcode() == Opcodes.GOTO) {
        code.insertBefore(last, woven.alarm(id, plain).code);
      } else if (before.index() + 1 == header.index() && Jumps.fallsThrough(last)) {
        code.insert(last, woven.alarm(id, plain).code);
      }
    }
  }

  /** Adds it to the end of the method. */
  void append() {
    body.method.instructions.add(
        body.snippet().target(start, body.frames.atEntry()).op(Opcodes.NOP).code);
    body.method.instructions.add(code);
    body.method.tryCatchBlocks.addAll(handlers);
    if (!variables.isEmpty()) {
      body.method.localVariables.addAll(variables);
    }
  }

  private LabelNode copy(LabelNode label) {
    return Objects.requireNonNull(labels.get(label));
  }
}
