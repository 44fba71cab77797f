package dev.updraft.section;

/** The union of evenly spaced copies of a set, at a cost that does not grow with their number. */
final class Repetition {
  private Repetition() {}

  static IndexSet of(IndexSet set, long count, long step) {
    long first = set.first();
    long extent = set.end() - first;
    long end = Math.addExact(set.end(), Math.multiplyExact(count - 1, step));
    if (set.isRange() && step <= extent) {
      return IndexSet.range(first, end);
    }
    SetBuilder result = new SetBuilder();
    if (extent <= step) {
      result.add(step, PeriodicRange.rotate(set.shift(-first), step, first), first, end);
      return result.build();
    }
    long overlapping = (extent - 1) / step + 1;
    if (count <= overlapping + 2) {
      return byDoubling(set, count, step);
    }
    // Away from both ends every copy that could reach an index exists, so the step is a period.
    IndexSet sample = byDoubling(set, overlapping + 1, step);
    long steady = first + overlapping * step;
    long fading = first + count * step;
    IndexSet onePeriod = sample.within(steady, steady + step).shift(-steady);
    result.add(sample.within(first, steady));
    result.add(step, PeriodicRange.rotate(onePeriod, step, steady), steady, fading);
    result.add(sample.shift((count - overlapping - 1) * step).within(fading, end));
    return result.build();
  }

  private static IndexSet byDoubling(IndexSet set, long count, long step) {
    IndexSet result = set;
    for (long copies = 1; copies < count; ) {
      long more = Math.min(copies, count - copies);
      result = result.union(result.shift(more * step));
      copies += more;
    }
    return result;
  }
}
