package dev.updraft.flow;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** Orders the reachable blocks, and knows which of them every path to a block passes. */
final class Dominators {
  /** Reverse postorder: apart from cycles, a block comes after all that lead to it. */
  final List<Block> order = new ArrayList<>();

  private final int[] rank;
  private final int[] parent;

  Dominators(List<Block> blocks) {
    rank = new int[blocks.size()];
    Arrays.fill(rank, -1);
    if (!blocks.isEmpty()) {
      sort(blocks);
    }
    for (int i = 0; i < order.size(); i++) {
      Block block = order.get(i);
      rank[block.index()] = i;
      block.allSuccessors().forEach(next -> next.previous.add(block));
    }
    parent = new int[order.size()];
    for (int i = 1; i < parent.length; i++) {
      parent[i] = -1;
    }
    boolean changed = true;
    while (changed) {
      changed = refine();
    }
  }

  int rank(Block block) {
    return rank[block.index()];
  }

  boolean dominates(Block above, Block below) {
    int at = rank(below);
    while (at > rank(above)) {
      at = parent[at];
    }
    return at == rank(above);
  }

  private void sort(List<Block> blocks) {
    boolean[] seen = new boolean[blocks.size()];
    Deque<Block> path = new ArrayDeque<>();
    path.push(blocks.get(0));
    seen[0] = true;
    while (!path.isEmpty()) {
      // The last block in the code goes first, so that the order stays close to the code's.
      Block chosen = null;
      for (Block next : path.element().allSuccessors()) {
        if (!seen[next.index()] && (chosen == null || next.index() > chosen.index())) {
          chosen = next;
        }
      }
      if (chosen == null) {
        order.add(path.pop());
      } else {
        seen[chosen.index()] = true;
        path.push(chosen);
      }
    }
    Collections.reverse(order);
  }

  private boolean refine() {
    boolean changed = false;
    for (int i = 1; i < parent.length; i++) {
      int common = -1;
      for (Block before : order.get(i).previous) {
        int other = rank(before);
        if (parent[other] >= 0) {
          common = common < 0 ? other : meet(common, other);
        }
      }
      changed |= parent[i] != common;
      parent[i] = common;
    }
    return changed;
  }

  private int meet(int first, int second) {
    int a = first;
    int b = second;
    while (a != b) {
      if (a > b) {
        a = parent[a];
      } else {
        b = parent[b];
      }
    }
    return a;
  }
}
