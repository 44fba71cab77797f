package dev.updraft.flow;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The control-flow graph of one method, with or without frames. The method must not change while
 * this is in use.
 */
public final class MethodFlow {
  private final String owner;
  private final MethodNode method;
  private final BlockBuilder blocks;
  private final Dominators dominators;
  private final Positions positions;
  private final int[] lines;
  private final List<NaturalLoop> loops = new ArrayList<>();
  private final Map<Block, NaturalLoop> innermost = new HashMap<>();
  private @Nullable Liveness locals;
  private @Nullable StackHeights stack;

  private MethodFlow(String owner, MethodNode method) {
    this.owner = owner;
    this.method = method;
    this.positions = new Positions(method.instructions);
    this.blocks = new BlockBuilder(method, positions);
    this.dominators = new Dominators(blocks.all);
    this.lines = new int[positions.nodes.length];
    int line = 0;
    for (int i = 0; i < lines.length; i++) {
      if (positions.nodes[i] instanceof LineNumberNode number) {
        line = number.line;
      }
      lines[i] = line;
    }
    findLoops();
  }

  /** The flow of a method of the class with this internal name. */
  public static MethodFlow of(String owner, MethodNode method) {
    // ASM numbers the instructions when it is first asked for an index, which must not race.
    synchronized (method) {
      if (method.instructions.size() > 0) {
        method.instructions.indexOf(method.instructions.getFirst());
      }
    }
    return new MethodFlow(owner, method);
  }

  public String owner() {
    return owner;
  }

  public MethodNode method() {
    return method;
  }

  /** In the order of the code, unreachable ones included. */
  public List<Block> blocks() {
    return Collections.unmodifiableList(blocks.all);
  }

  /** The reachable blocks. Apart from cycles, each comes after all that lead to it. */
  public List<Block> order() {
    return Collections.unmodifiableList(dominators.order);
  }

  /** In the order of the code; a loop comes before those inside it. */
  public List<NaturalLoop> loops() {
    return Collections.unmodifiableList(loops);
  }

  /** The block that holds an instruction or that a label starts. */
  public Block blockOf(AbstractInsnNode instruction) {
    return blocks.holder(instruction);
  }

  /** A node's place in the code, counting labels, lines and frames. It is -1 for any other node. */
  public int position(AbstractInsnNode node) {
    return positions.of(node);
  }

  public @Nullable NaturalLoop innermostLoop(Block block) {
    return innermost.get(block);
  }

  /** Whether every path to {@code below} passes {@code above}. Both must be reachable. */
  public boolean dominates(Block above, Block below) {
    return dominators.dominates(above, below);
  }

  /** The source line of an instruction, or 0. */
  public int line(AbstractInsnNode instruction) {
    int position = positions.of(instruction);
    return position < 0 ? 0 : lines[position];
  }

  /** Whether what a local holds as a block starts may be read later. */
  public boolean isLive(Block block, int slot) {
    return locals().isLive(block, slot);
  }

  /** The name that the source gives a local at an instruction, if the class tells. */
  public Optional<String> localName(int slot, AbstractInsnNode at) {
    if (method.localVariables != null) {
      int position = method.instructions.indexOf(at);
      for (LocalVariableNode local : method.localVariables) {
        // A variable's range starts just after the store that gives it its first value.
        if (local.index == slot
            && method.instructions.indexOf(local.start) <= position + 1
            && position < method.instructions.indexOf(local.end)) {
          return Optional.of(local.name);
        }
      }
    }
    return Optional.empty();
  }

  synchronized Liveness locals() {
    if (locals == null) {
      locals = new Liveness(this);
    }
    return locals;
  }

  synchronized StackHeights stack() {
    if (stack == null) {
      stack = new StackHeights(this);
    }
    return stack;
  }

  private void findLoops() {
    Map<Long, List<Block>> bodies = new TreeMap<>();
    for (Block header : dominators.order) {
      BitSet members = members(header);
      if (!members.isEmpty()) {
        List<Block> body = new ArrayList<>();
        for (Block block : dominators.order) {
          if (members.get(block.index())) {
            body.add(block);
          }
        }
        // Loops are nested or apart, so no two have the same first block and the same size.
        bodies.put(
            (long) members.nextSetBit(0) << Integer.SIZE | (Integer.MAX_VALUE - body.size()), body);
      }
    }
    for (List<Block> body : bodies.values()) {
      Block header = body.get(0);
      NaturalLoop loop =
          new NaturalLoop(loops.size(), body, line(header.first()), innermost.get(header));
      loops.add(loop);
      body.forEach(block -> innermost.put(block, loop));
    }
  }

  private BitSet members(Block header) {
    Deque<Block> open = new ArrayDeque<>();
    BitSet members = new BitSet();
    for (Block latch : header.previous) {
      // A handler that covers itself, as that of a synchronized block does, is not a loop.
      if (latch.next.contains(header) && dominators.dominates(header, latch)) {
        members.set(header.index());
        open.add(latch);
      }
    }
    while (!open.isEmpty()) {
      Block block = open.remove();
      if (!members.get(block.index())) {
        members.set(block.index());
        open.addAll(block.previous);
      }
    }
    return members;
  }
}
