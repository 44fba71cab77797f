package dev.updraft.flow;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.objectweb.asm.tree.AbstractInsnNode;

/** Instructions that run one after the other. Labels, lines and frames are not counted. */
public final class Block {
  private final int index;
  final List<AbstractInsnNode> code = new ArrayList<>();
  final List<Block> next = new ArrayList<>();
  final List<Block> catchers = new ArrayList<>();
  final List<Block> previous = new ArrayList<>();

  Block(int index) {
    this.index = index;
  }

  /** The block's position in the method's code, from 0. */
  public int index() {
    return index;
  }

  public AbstractInsnNode first() {
    return code.get(0);
  }

  public AbstractInsnNode last() {
    return code.get(code.size() - 1);
  }

  public List<AbstractInsnNode> instructions() {
    return Collections.unmodifiableList(code);
  }

  /** Where control goes if nothing is thrown. */
  public List<Block> successors() {
    return Collections.unmodifiableList(next);
  }

  /** The exception handlers that cover this block. */
  public List<Block> handlers() {
    return Collections.unmodifiableList(catchers);
  }

  /** The reachable blocks that lead here, by an exception or not. */
  public List<Block> predecessors() {
    return Collections.unmodifiableList(previous);
  }

  List<Block> allSuccessors() {
    List<Block> all = new ArrayList<>(next);
    all.addAll(catchers);
    return all;
  }

  @Override
  public String toString() {
    return "B" + index;
  }
}
