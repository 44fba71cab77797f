package dev.updraft.flow;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A header and the blocks from which control can return to it without leaving through it. */
public final class NaturalLoop {
  private final int index;
  private final Block header;
  private final BitSet members = new BitSet();
  private final List<Block> blocks;
  private final int line;
  private final @Nullable NaturalLoop parent;

  NaturalLoop(int index, List<Block> blocks, int line, @Nullable NaturalLoop parent) {
    this.index = index;
    this.header = blocks.get(0);
    this.blocks = List.copyOf(blocks);
    this.line = line;
    this.parent = parent;
    blocks.forEach(block -> members.set(block.index()));
  }

  /** The loop's position among the method's loops in the order of the code, from 0. */
  public int index() {
    return index;
  }

  /** The only block that is entered from outside. */
  public Block header() {
    return header;
  }

  /** The header, then each block after those that lead to it. Inner loops' blocks are included. */
  public List<Block> blocks() {
    return blocks;
  }

  public boolean contains(Block block) {
    return members.get(block.index());
  }

  public @Nullable NaturalLoop parent() {
    return parent;
  }

  /** The header's source line, or 0 if the class has no line numbers. */
  public int line() {
    return line;
  }

  /** How messages name the loop: by its line, or else by its index after an {@code @}. */
  public String label() {
    return line == 0 ? "@" + index : String.valueOf(line);
  }
}
