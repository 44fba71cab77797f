package dev.updraft.bind;

import dev.updraft.section.IndexSet;

/**
 * What a launch does to the elements of one memory, with its rows side by side.
 *
 * @param copyIn the elements that may be read before they are written
 * @param mustWrite the elements that are written unless the launch faults
 * @param mayWrite the elements that may be written, which include {@code mustWrite}
 * @param guessed whether some index depends on data, so that the sets cover the whole memory
 */
public record Section(IndexSet copyIn, IndexSet mustWrite, IndexSet mayWrite, boolean guessed) {
  public static final Section NONE =
      new Section(IndexSet.EMPTY, IndexSet.EMPTY, IndexSet.EMPTY, false);

  /** What this and a later part of the same launch do together. */
  Section then(Section later) {
    return new Section(
        copyIn.union(later.copyIn.subtract(mustWrite)),
        mustWrite.union(later.mustWrite),
        mayWrite.union(later.mayWrite),
        guessed || later.guessed);
  }

  /** Whether only the launch itself can tell which elements it wrote. */
  public boolean isMasked() {
    return mayWrite.size() > mustWrite.size();
  }
}
