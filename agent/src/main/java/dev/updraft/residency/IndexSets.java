package dev.updraft.residency;

import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;

/** What residency asks of index sets again and again. */
public final class IndexSets {
  private IndexSets() {}

  /** The least range that holds a set. */
  public static IndexSet hull(IndexSet set) {
    return set.isRange() ? set : IndexSet.range(set.first(), set.end());
  }

  /** The least range that holds two sets. */
  public static IndexSet hull(IndexSet one, IndexSet other) {
    if (one.isEmpty() || other.isEmpty()) {
      return hull(one.isEmpty() ? other : one);
    }
    return IndexSet.range(Math.min(one.first(), other.first()), Math.max(one.end(), other.end()));
  }

  /** Cuts a set into parts of at most so many members, in ascending order. */
  public static List<IndexSet> parts(IndexSet set, long members) {
    List<IndexSet> parts = new ArrayList<>();
    for (long rank = 0; rank < set.size(); rank += members) {
      long last = Math.min(set.size(), rank + members) - 1;
      parts.add(set.within(set.select(rank), set.select(last) + 1));
    }
    return parts;
  }
}
