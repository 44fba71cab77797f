package dev.updraft.section;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The indices in {@code [lo, hi)} that match a pattern: those whose remainder by {@code period} is
 * in it. Patterns count from index 0, not from {@code lo}, so that two pieces with one period
 * combine by combining their patterns.
 *
 * <p>Both {@code lo} and {@code hi - 1} match. A piece with a pattern is longer than its period,
 * which makes periods shrink with depth and every recursion end.
 *
 * @param pattern null in a solid piece, where every index matches
 */
record PeriodicRange(long lo, long hi, long period, @Nullable IndexSet pattern) {
  static PeriodicRange solid(long lo, long hi) {
    return new PeriodicRange(lo, hi, 1, null);
  }

  /** The pattern that matches {@code distance} after where {@code pattern} does. */
  static IndexSet rotate(IndexSet pattern, long period, long distance) {
    long by = Math.floorMod(distance, period);
    IndexSet wrapped = pattern.within(period - by, period).shift(by - period);
    return wrapped.union(pattern.within(0, period - by).shift(by));
  }

  boolean isSolid() {
    return pattern == null;
  }

  long size() {
    return count(lo, hi);
  }

  boolean matches(long index) {
    return pattern == null || pattern.contains(index % period);
  }

  /** Counts matches from 0, as if the piece had no bounds. */
  long matchesBelow(long index) {
    return pattern == null ? index : index / period * pattern.size() + pattern.rank(index % period);
  }

  /** The inverse of {@link #matchesBelow}. */
  long matchAt(long rank) {
    return pattern == null
        ? rank
        : rank / pattern.size() * period + pattern.select(rank % pattern.size());
  }

  /** Counts the matches in a range, which may reach beyond the piece. */
  long count(long from, long to) {
    return matchesBelow(to) - matchesBelow(from);
  }

  PeriodicRange between(long from, long to) {
    return new PeriodicRange(from, to, period, pattern);
  }

  /** The piece from the first match in a range to the last, or null if there is none. */
  @Nullable PeriodicRange tightened(long from, long to) {
    long first = matchesBelow(from);
    long end = matchesBelow(to);
    return first >= end ? null : between(matchAt(first), matchAt(end - 1) + 1);
  }

  PeriodicRange shift(long distance) {
    IndexSet moved = pattern == null ? null : rotate(pattern, period, distance);
    return new PeriodicRange(lo + distance, hi + distance, period, moved);
  }

  /** The matches in a range, with each period written out. */
  PeriodicRange[] unroll(long from, long to) {
    if (pattern == null) {
      return new PeriodicRange[] {solid(from, to)};
    }
    List<PeriodicRange> result = new ArrayList<>();
    for (long base = from - from % period; base < to; base += period) {
      result.addAll(List.of(pattern.within(from - base, to - base).shift(base).pieces()));
    }
    return result.toArray(new PeriodicRange[0]);
  }
}
