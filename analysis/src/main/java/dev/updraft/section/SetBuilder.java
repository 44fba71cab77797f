package dev.updraft.section;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects pieces in ascending order, and joins those that one piece can describe. */
final class SetBuilder {
  private final List<PeriodicRange> pieces = new ArrayList<>(4);

  void add(IndexSet set) {
    for (PeriodicRange piece : set.pieces()) {
      append(piece);
    }
  }

  /** Adds the indices in a range that match the pattern of {@code piece}. */
  void add(PeriodicRange piece, long from, long to) {
    PeriodicRange part = piece.tightened(from, to);
    if (part == null) {
      return;
    }
    if (part.size() == part.hi() - part.lo()) {
      append(PeriodicRange.solid(part.lo(), part.hi()));
    } else if (part.hi() - part.lo() > part.period()) {
      append(part);
    } else {
      for (PeriodicRange inner : part.unroll(part.lo(), part.hi())) {
        append(inner);
      }
    }
  }

  /** Adds the indices in a range whose remainder by {@code period} is in {@code pattern}. */
  void add(long period, IndexSet pattern, long from, long to) {
    if (pattern.isEmpty()) {
      return;
    }
    PeriodicRange only = pattern.pieces()[0];
    boolean hasShorterPeriod =
        pattern.pieces().length == 1
            && period % only.period() == 0
            && only.count(0, period) == pattern.size();
    add(hasShorterPeriod ? only : new PeriodicRange(from, to, period, pattern), from, to);
  }

  IndexSet build() {
    return pieces.isEmpty() ? IndexSet.EMPTY : new IndexSet(pieces.toArray(new PeriodicRange[0]));
  }

  private void append(PeriodicRange piece) {
    PeriodicRange last = piece;
    while (!pieces.isEmpty()) {
      PeriodicRange joined = join(pieces.get(pieces.size() - 1), last);
      if (joined == null) {
        break;
      }
      pieces.remove(pieces.size() - 1);
      last = joined;
    }
    pieces.add(last);
    foldEvenlySpacedRuns();
  }

  private static @Nullable PeriodicRange join(PeriodicRange left, PeriodicRange right) {
    if (left.count(left.hi(), right.lo()) == 0 && continues(left, right)) {
      return left.between(left.lo(), right.hi());
    }
    if (right.count(left.hi(), right.lo()) == 0 && continues(right, left)) {
      return right.between(left.lo(), right.hi());
    }
    return null;
  }

  /** Whether the pattern of {@code piece} gives {@code other} between the bounds of that. */
  private static boolean continues(PeriodicRange piece, PeriodicRange other) {
    if (other.isSolid()) {
      return piece.count(other.lo(), other.hi()) == other.size();
    }
    return piece.period() == other.period() && Objects.equals(piece.pattern(), other.pattern());
  }

  /** Joins evenly spaced rows into one periodic piece, which later rows can extend. */
  private void foldEvenlySpacedRuns() {
    int count = pieces.size();
    if (count < 3) {
      return;
    }
    PeriodicRange first = pieces.get(count - 3);
    PeriodicRange second = pieces.get(count - 2);
    PeriodicRange third = pieces.get(count - 1);
    long step = second.lo() - first.lo();
    if (first.isSolid() && isShifted(first, second, step) && isShifted(second, third, step)) {
      IndexSet pattern = PeriodicRange.rotate(IndexSet.range(0, first.size()), step, first.lo());
      pieces.subList(count - 3, count).clear();
      pieces.add(new PeriodicRange(first.lo(), third.hi(), step, pattern));
    }
  }

  private static boolean isShifted(PeriodicRange run, PeriodicRange next, long step) {
    return next.isSolid() && next.lo() == run.lo() + step && next.hi() == run.hi() + step;
  }
}
