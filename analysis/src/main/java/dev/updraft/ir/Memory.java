package dev.updraft.ir;

import java.util.List;

/**
 * Elements that a nest loads and stores. No element that is stored to lies in two memories.
 *
 * @param root the outermost array on the host, or a variable that only tells memories apart
 * @param extents one per subscript, known at entry; rows that are shorter have checks of their own
 */
public record Memory(String name, Storage storage, Expr root, Element element, List<Expr> extents) {

  /** Where the elements are. */
  public enum Storage {
    /** In the program's arrays. */
    HOST,
    /** The lengths of the rows of {@code root}, with -1 for null. */
    LENGTHS,
    /** A small array that one iteration makes for itself. */
    PRIVATE,
    /** Shared by the threads of one group on a device. */
    GROUP,
    /** Made by the agent for one launch. */
    SCRATCH
  }

  /** Whether the program has it in a direct buffer. */
  public boolean isDirect() {
    return root.nodeKind() instanceof NodeKind.Contents;
  }

  /** The index of an element if the rows lay side by side. */
  public Expr flatten(List<Expr> subscripts) {
    Expr index = subscripts.get(0);
    for (int i = 1; i < subscripts.size(); i++) {
      index = index.times(extents.get(i)).plus(subscripts.get(i));
    }
    return index;
  }
}
