package dev.updraft.section;

import org.jspecify.annotations.Nullable;

/** The binary set operations, as one sweep over the pieces of both operands. */
enum SetOperations {
  UNION,
  INTERSECTION,
  DIFFERENCE;

  IndexSet of(PeriodicRange[] left, PeriodicRange[] right) {
    SetBuilder result = new SetBuilder();
    int i = 0;
    int j = 0;
    long at = 0;
    while (i < left.length || j < right.length) {
      long leftEdge = nextEdge(left, i, at);
      long rightEdge = nextEdge(right, j, at);
      long to = Math.min(leftEdge, rightEdge);
      PeriodicRange a = i < left.length && left[i].lo() <= at ? left[i] : null;
      PeriodicRange b = j < right.length && right[j].lo() <= at ? right[j] : null;
      combine(a, b, at, to, result);
      i += a != null && leftEdge == to ? 1 : 0;
      j += b != null && rightEdge == to ? 1 : 0;
      at = to;
    }
    return result.build();
  }

  private static long nextEdge(PeriodicRange[] pieces, int i, long at) {
    if (i == pieces.length) {
      return Long.MAX_VALUE;
    }
    return pieces[i].lo() > at ? pieces[i].lo() : pieces[i].hi();
  }

  private void combine(
      @Nullable PeriodicRange a, @Nullable PeriodicRange b, long from, long to, SetBuilder out) {
    if (a != null && b != null) {
      overlap(a, b, from, to, out);
    } else if (a != null && this != INTERSECTION) {
      out.add(a, from, to);
    } else if (b != null && this == UNION) {
      out.add(b, from, to);
    }
  }

  private void overlap(PeriodicRange a, PeriodicRange b, long from, long to, SetBuilder out) {
    if (b.isSolid()) {
      if (this != DIFFERENCE) {
        out.add(this == UNION ? b : a, from, to);
      }
      return;
    }
    if (a.isSolid() && this != DIFFERENCE) {
      out.add(this == UNION ? a : b, from, to);
      return;
    }
    long factor = a.period() / gcd(a.period(), b.period());
    if (factor <= (to - from) / b.period()) {
      long common = factor * b.period();
      out.add(common, window(a, b, 0, common), from, to);
    } else {
      out.add(window(a, b, from, to));
    }
  }

  /** Combines two patterns over a range by writing out the longer period. */
  private IndexSet window(PeriodicRange a, PeriodicRange b, long from, long to) {
    long longer = Math.max(a.period(), b.period());
    return of(view(a, longer, from, to), view(b, longer, from, to));
  }

  private static PeriodicRange[] view(
      PeriodicRange piece, long unrolledPeriod, long from, long to) {
    return piece.period() == unrolledPeriod
        ? piece.unroll(from, to)
        : new PeriodicRange[] {piece.between(from, to)};
  }

  private static long gcd(long a, long b) {
    return b == 0 ? a : gcd(b, a % b);
  }
}
