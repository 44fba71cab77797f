package dev.updraft.residency.transfer;

import dev.updraft.residency.IndexSets;
import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * One copy over the bus, of a section's elements either packed side by side or with their gaps.
 *
 * @param wanted the elements that the copy is for
 */
record SectionCopy(IndexSet wanted, boolean packed) {
  /** Gaps travel if they are no more than this fraction of the elements. */
  private static final int SLACK = 256;

  /** A run of so many bytes is worth a copy of its own. */
  private static final long LONG_RUN = 1 << 20;

  /** Receives a run of indices, and the position of its first in the slice. */
  @FunctionalInterface
  interface RunConsumer {
    void accept(int at, long from, long to);
  }

  /**
   * The cheapest copies for a section.
   *
   * @param holdsOnlyCopy says whether gaps hold elements that an upload must not overwrite
   * @param capacity the most bytes that can be packed
   */
  static List<SectionCopy> plan(
      IndexSet section, int width, Predicate<IndexSet> holdsOnlyCopy, long capacity) {
    long gaps = section.end() - section.first() - section.size();
    if (section.isEmpty()) {
      return List.of();
    } else if (gaps == 0
        || (isDense(section) && !holdsOnlyCopy.test(IndexSets.hull(section).subtract(section)))) {
      return List.of(new SectionCopy(section, false));
    }
    List<SectionCopy> copies = new ArrayList<>();
    long runs = section.mostRuns();
    if (runs <= Packer.FEW_RUNS || section.size() * width / runs >= LONG_RUN) {
      section.forEachRun(
          (from, to) -> copies.add(new SectionCopy(IndexSet.range(from, to), false)));
    } else {
      IndexSets.parts(section, capacity / width)
          .forEach(part -> copies.add(new SectionCopy(part, true)));
    }
    return copies;
  }

  /** Whether a section is best copied with its gaps. */
  static boolean isDense(IndexSet section) {
    return section.end() - section.first() - section.size() <= section.size() / SLACK;
  }

  /** The number of elements on the bus. */
  long length() {
    return packed ? wanted.size() : wanted.end() - wanted.first();
  }

  /** The same copy with its gaps wanted too. */
  SectionCopy withGaps() {
    return packed ? this : new SectionCopy(IndexSets.hull(wanted), false);
  }

  /**
   * Visits the wanted runs among {@code count} elements of the copy, from position {@code start}.
   */
  void forEachRun(long start, int count, RunConsumer consumer) {
    if (!packed) {
      long first = wanted.first() + start;
      wanted.forEachRun(
          first, first + count, (from, to) -> consumer.accept((int) (from - first), from, to));
      return;
    }
    int[] at = {0};
    wanted.forEachRun(
        wanted.select(start),
        wanted.select(start + count - 1) + 1,
        (from, to) -> {
          consumer.accept(at[0], from, to);
          at[0] += (int) (to - from);
        });
  }
}
