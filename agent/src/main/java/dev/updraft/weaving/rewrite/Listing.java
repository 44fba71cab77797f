package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * The code of a woven method, piece by piece. Each piece stands for some of the original
 * instructions, and gets their line, their exception handlers and the names of their variables.
 */
final class Listing {
  private final MethodBody body;
  private final List<Piece> pieces = new ArrayList<>();

  /** One version of some blocks, with labels of its own. */
  static final class Version {
    private final Map<LabelNode, LabelNode> labels = new HashMap<>();
    private final Map<Block, LabelNode> starts = new HashMap<>();
    private final @Nullable Version fallback;

    /**
     * The {@code fallback} version supplies the exception handlers that lie outside these blocks.
     */
    Version(MethodBody body, List<Block> blocks, @Nullable Version fallback) {
      this.fallback = fallback;
      for (Block block : blocks) {
        starts.put(block, new LabelNode());
        for (int i = body.start(block); i < body.position(block.last()); i++) {
          if (body.original[i] instanceof LabelNode label) {
            labels.put(label, new LabelNode());
          }
        }
      }
    }

    LabelNode start(Block block) {
      return Objects.requireNonNull(starts.get(block));
    }

    private LabelNode label(LabelNode original) {
      LabelNode own = labels.get(original);
      return own != null ? own : Objects.requireNonNull(fallback).label(original);
    }
  }

  /**
   * Code that stands for the original nodes from one position up to another, and then goes on to
   * {@code next}.
   */
  private record Piece(
      InsnList code,
      LabelNode start,
      LabelNode end,
      @Nullable LabelNode next,
      Version version,
      int from,
      int to) {}

  /** Where the listing has instructions of some original range. */
  private record Range(LabelNode start, LabelNode end, Version version) {}

  Listing(MethodBody body) {
    this.body = body;
  }

  /**
   * Adds the instructions of a block.
   *
   * @param guarded whether with the snippets that were put before and after them
   * @param framed whether it needs a frame even if the original had none
   * @param targets where its jumps lead
   */
  void add(
      Block block,
      Version version,
      boolean guarded,
      boolean framed,
      Function<Block, LabelNode> targets) {
    InsnList code = new InsnList();
    LabelNode start = version.start(block);
    code.add(start);
    if (!body.startsWith(block, AbstractInsnNode.LINE)) {
      addLine(code, start, block);
    }
    FrameNode frame =
        framed && !body.startsWith(block, AbstractInsnNode.FRAME) ? body.frames.at(block) : null;
    if (frame != null) {
      code.add(frame);
    }
    int end = body.position(block.last()) + 1;
    for (int i = body.start(block); i < end; i++) {
      AbstractInsnNode node = body.original[i];
      Map<LabelNode, LabelNode> labels = version.labels;
      if (i == end - 1) {
        labels = new HashMap<>();
        for (LabelNode target : Jumps.targets(node)) {
          labels.put(target, targets.apply(body.flow.blockOf(target)));
        }
      }
      if (guarded) {
        body.moveSnippetsBefore(node, code);
      }
      code.add(node.clone(labels));
      if (guarded) {
        body.moveSnippetsAfter(node, code);
      }
    }
    List<Block> blocks = body.flow.blocks();
    boolean goesOn = Jumps.fallsThrough(block.last()) && block.index() + 1 < blocks.size();
    LabelNode next = goesOn ? targets.apply(blocks.get(block.index() + 1)) : null;
    pieces.add(new Piece(code, start, new LabelNode(), next, version, body.start(block), end));
  }

  /**
   * Adds the agent's own code, which starts with a label and counts as the first instruction of a
   * block.
   */
  void add(Snippet snippet, Block block, Version version, LabelNode next) {
    LabelNode start = (LabelNode) snippet.code.getFirst();
    addLine(snippet.code, start, block);
    int position = body.position(block.first());
    pieces.add(
        new Piece(snippet.code, start, new LabelNode(), next, version, position, position + 1));
  }

  /** Replaces the method's code, handlers and variables. */
  void install() {
    MethodNode method = body.method;
    List<TryCatchBlockNode> handlers = new ArrayList<>();
    for (TryCatchBlockNode handler : method.tryCatchBlocks) {
      for (Range range : ranges(handler.start, handler.end)) {
        handlers.add(
            new TryCatchBlockNode(
                range.start, range.end, range.version.label(handler.handler), handler.type));
      }
    }
    List<LocalVariableNode> variables = new ArrayList<>();
    for (LocalVariableNode local : method.localVariables) {
      for (Range range : ranges(local.start, local.end)) {
        variables.add(
            new LocalVariableNode(
                local.name, local.desc, local.signature, range.start, range.end, local.index));
      }
    }
    InsnList code = new InsnList();
    for (int i = 0; i < pieces.size(); i++) {
      Piece piece = pieces.get(i);
      code.add(piece.code);
      code.add(piece.end);
      if (piece.next != null && !fallsIntoNext(i)) {
        code.add(new JumpInsnNode(Opcodes.GOTO, piece.next));
      }
    }
    method.instructions = code;
    method.tryCatchBlocks = handlers;
    method.localVariables = variables;
    // These name labels of the old code, and nothing reads them at run time.
    method.visibleLocalVariableAnnotations = null;
    method.invisibleLocalVariableAnnotations = null;
  }

  private void addLine(InsnList code, LabelNode start, Block block) {
    int line = body.flow.line(block.first());
    if (line > 0) {
      code.insert(start, new LineNumberNode(line, start));
    }
  }

  private boolean fallsIntoNext(int index) {
    return index + 1 < pieces.size() && pieces.get(index).next == pieces.get(index + 1).start;
  }

  private List<Range> ranges(LabelNode start, LabelNode end) {
    List<Range> ranges = new ArrayList<>();
    int first = body.position(start);
    int last = body.position(end);
    boolean open = false;
    for (int i = 0; i < pieces.size(); i++) {
      Piece piece = pieces.get(i);
      int from = Math.max(piece.from, first);
      int to = Math.min(piece.to, last);
      if (from >= to || !hasInstruction(from, to)) {
        open = false;
        continue;
      }
      boolean fromStart = !hasInstruction(piece.from, from);
      LabelNode begin = fromStart ? piece.start : piece.version.label(start);
      if (open && fromStart && ranges.get(ranges.size() - 1).version == piece.version) {
        begin = ranges.remove(ranges.size() - 1).start;
      }
      ranges.add(
          new Range(begin, to == piece.to ? piece.end : piece.version.label(end), piece.version));
      open = to == piece.to && (piece.next == null || fallsIntoNext(i));
    }
    return ranges;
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
