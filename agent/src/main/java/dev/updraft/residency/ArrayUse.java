package dev.updraft.residency;

import dev.updraft.section.IndexSet;

/**
 * What one launch does to one array.
 *
 * @param copyIn the elements that may be read before they are written
 * @param mustWrite the elements that are written if the loop runs to its end
 * @param mayWrite the elements that may be written; those of {@code mustWrite} are added
 * @param guessed the sets are wide because an index depends on data
 */
public record ArrayUse(
    HostArray array,
    String name,
    IndexSet copyIn,
    IndexSet mustWrite,
    IndexSet mayWrite,
    boolean guessed) {

  public ArrayUse {
    mayWrite = mayWrite.union(mustWrite);
  }

  /** Whether the kernel must record its stores: exactly then its {@link BufferView} has a mask. */
  public boolean isMasked() {
    return mayWrite.size() > mustWrite.size();
  }

  /** From the least index that may be touched to the greatest. */
  public IndexSet hull() {
    return IndexSets.hull(copyIn, mayWrite);
  }
}
