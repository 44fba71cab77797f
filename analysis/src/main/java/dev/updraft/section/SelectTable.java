package dev.updraft.section;

import java.util.Arrays;

/**
 * A set as a table of longs from which code on a device computes {@link IndexSet#select}.
 *
 * <p>A node is its number of pieces, then five longs for each piece: the members before it, what to
 * add to a rank to count from index 0 of its pattern, its period, the size of its pattern (0 if it
 * is solid, where the sum is the index itself) and the position of the pattern's node. The root is
 * at position 0.
 */
public final class SelectTable {
  private static final int PIECE = 5;

  private final long[] table;
  private int used;

  private SelectTable(IndexSet set) {
    // Every node has at least one piece, but for the root of an empty set.
    table = new long[1 + (PIECE + 1) * set.complexity()];
  }

  /** The table of {@code set}. */
  public static long[] of(IndexSet set) {
    SelectTable builder = new SelectTable(set);
    builder.node(set);
    return Arrays.copyOf(builder.table, builder.used);
  }

  private int node(IndexSet set) {
    int node = used;
    used += 1 + PIECE * set.pieces().length;
    table[node] = set.pieces().length;
    int at = node + 1;
    long before = 0;
    for (PeriodicRange piece : set.pieces()) {
      IndexSet pattern = piece.pattern();
      table[at] = before;
      table[at + 1] = piece.matchesBelow(piece.lo()) - before;
      if (pattern != null) {
        table[at + 2] = piece.period();
        table[at + 3] = pattern.size();
        table[at + 4] = node(pattern);
      }
      before += piece.size();
      at += PIECE;
    }
    return node;
  }
}
