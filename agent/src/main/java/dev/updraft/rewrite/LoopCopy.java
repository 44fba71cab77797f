package dev.updraft.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.NaturalLoop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** A loop's original instructions once more, with their lines, handlers and variable names. */
final class LoopCopy {
  final InsnList code = new InsnList();
  final List<TryCatchBlockNode> handlers = new ArrayList<>();
  final List<LocalVariableNode> variables = new ArrayList<>();

  private final Body body;
  private final NaturalLoop loop;
  private final Function<Block, LabelNode> exits;
  private final Map<LabelNode, LabelNode> labels = new HashMap<>();
  private final Map<Block, LabelNode> starts = new HashMap<>();
  private final List<Run> runs = new ArrayList<>();

  /** Nodes that follow each other in the original, by position, and their copy. */
  private record Run(int from, int to, LabelNode start, LabelNode end) {}

  /** Call this before any jump of the method is redirected. */
  LoopCopy(Body body, NaturalLoop loop, Function<Block, LabelNode> exits) {
    this.body = body;
    this.loop = loop;
    this.exits = exits;
    List<Block> blocks = new ArrayList<>(loop.blocks());
    blocks.sort(Comparator.comparingInt(Block::index));
    for (Block block : blocks) {
      starts.put(block, new LabelNode());
      for (int i = body.start(block); i < body.position(block.last()); i++) {
        if (body.original[i] instanceof LabelNode label) {
          labels.put(label, new LabelNode());
        }
      }
    }
    for (Block block : loop.blocks()) {
      for (LabelNode target : Jumps.targets(block.last())) {
        if (!labels.containsKey(target)) {
          labels.put(target, exits.apply(body.flow.blockOf(target)));
        }
      }
    }
    int first = 0;
    for (int i = 0; i < blocks.size(); i++) {
      if (i + 1 == blocks.size() || blocks.get(i + 1).index() != blocks.get(i).index() + 1) {
        copyRun(blocks.subList(first, i + 1));
        first = i + 1;
      }
    }
    copyRanges();
  }

  /** HotSpot does not compile a method in which two instructions lock for one handler. */
  static boolean isPossible(NaturalLoop loop) {
    for (Block block : loop.blocks()) {
      for (AbstractInsnNode instruction : block.instructions()) {
        if (instruction.getOpcode() == Opcodes.MONITORENTER) {
          return false;
        }
      }
    }
    return true;
  }

  LabelNode header() {
    return Objects.requireNonNull(starts.get(loop.header()));
  }

  private void copyRun(List<Block> blocks) {
    Block first = blocks.get(0);
    Block last = blocks.get(blocks.size() - 1);
    for (Block block : blocks) {
      LabelNode start = Objects.requireNonNull(starts.get(block));
      code.add(start);
      if (block == first && body.flow.line(block.first()) > 0) {
        code.add(new LineNumberNode(body.flow.line(block.first()), start));
      }
      for (int i = body.start(block); i <= body.position(block.last()); i++) {
        code.add(body.original[i].clone(labels));
      }
    }
    LabelNode end = new LabelNode();
    code.add(end);
    runs.add(
        new Run(
            body.start(first),
            body.position(last.last()) + 1,
            Objects.requireNonNull(starts.get(first)),
            end));
    if (Jumps.fallsThrough(last.last())) {
      code.add(
          new JumpInsnNode(Opcodes.GOTO, exits.apply(body.flow.blocks().get(last.index() + 1))));
    }
  }

  private void copyRanges() {
    for (TryCatchBlockNode range : body.method.tryCatchBlocks) {
      boolean inside = loop.contains(body.flow.blockOf(range.handler));
      LabelNode handler = inside ? labels.get(range.handler) : range.handler;
      for (Run part : parts(range.start, range.end)) {
        handlers.add(new TryCatchBlockNode(part.start, part.end, handler, range.type));
      }
    }
    if (body.method.localVariables != null) {
      for (LocalVariableNode local : body.method.localVariables) {
        for (Run part : parts(local.start, local.end)) {
          variables.add(
              new LocalVariableNode(
                  local.name, local.desc, local.signature, part.start, part.end, local.index));
        }
      }
    }
  }

  /** Where the copy has instructions from between two labels. */
  private List<Run> parts(LabelNode start, LabelNode end) {
    List<Run> parts = new ArrayList<>();
    for (Run run : runs) {
      int from = Math.max(run.from, body.position(start));
      int to = Math.min(run.to, body.position(end));
      if (hasInstruction(from, to)) {
        parts.add(
            new Run(
                from,
                to,
                from == run.from ? run.start : Objects.requireNonNull(labels.get(start)),
                to == run.to ? run.end : Objects.requireNonNull(labels.get(end))));
      }
    }
    return parts;
  }

  private boolean hasInstruction(int from, int to) {
    for (int i = from; i < to; i++) {
      if (body.original[i].getOpcode() >= 0) {
        return true;
      }
    }
    return false;
  }
}
