package dev.updraft.dependence;

import static dev.updraft.dependence.CoefficientRows.OVERFLOW;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An interval for each variable. A missing bound is {@link CoefficientRows#OVERFLOW}, on either
 * side.
 */
final class Box {
  /**
   * Bounds that depend on each other can tighten without end, but those of nested loops converge in
   * a few rounds.
   */
  private static final int ROUNDS = 6;

  private final long[] low;
  private final long[] high;

  Box(int width) {
    this(new long[width], new long[width]);
    Arrays.fill(low, OVERFLOW);
    Arrays.fill(high, OVERFLOW);
  }

  private Box(long[] low, long[] high) {
    this.low = low;
    this.high = high;
  }

  long low(int variable) {
    return low[variable];
  }

  long high(int variable) {
    return high[variable];
  }

  /** The greatest value minus the least. */
  long span(int variable) {
    return CoefficientRows.add(high[variable], -low[variable]);
  }

  /** A copy with another interval for one variable. */
  Box with(int variable, long least, long most) {
    Box copy = new Box(low.clone(), high.clone());
    copy.low[variable] = least;
    copy.high[variable] = most;
    return copy;
  }

  long min(long[] row) {
    return extreme(row, -1, low, high);
  }

  /** The least value of a row without the term of one variable. */
  long minWithout(long[] row, int variable) {
    return extreme(row, variable, low, high);
  }

  long max(long[] row) {
    return extreme(row, -1, high, low);
  }

  /** Whether {@code row >= 0} at every point. */
  boolean implies(long[] row) {
    return min(row) >= 0;
  }

  /** The rows that are not implied. */
  List<long[]> undecided(List<long[]> rows) {
    List<long[]> open = new ArrayList<>();
    for (long[] row : rows) {
      if (!implies(row)) {
        open.add(row);
      }
    }
    return open;
  }

  /** Cuts off values that would make a row negative. Returns false if none is left. */
  boolean narrow(List<long[]> rows) {
    boolean changed = true;
    for (int round = 0; changed && round < ROUNDS; round++) {
      changed = false;
      for (long[] row : rows) {
        changed |= narrow(row);
        long most = max(row);
        if (most < 0 && most != OVERFLOW) {
          return false;
        }
      }
    }
    for (int v = 0; v < low.length; v++) {
      if (low[v] > high[v] && high[v] != OVERFLOW) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether a bound moved. */
  boolean narrow(long[] row) {
    boolean changed = false;
    for (int v = 0; v < low.length; v++) {
      long rest = row[v] == 0 ? OVERFLOW : extreme(row, v, high, low);
      if (rest == OVERFLOW) {
        continue;
      }
      long bound = Math.floorDiv(rest, Math.abs(row[v]));
      if (row[v] > 0 && -bound > low[v]) {
        low[v] = -bound;
        changed = true;
      } else if (row[v] < 0 && (bound < high[v] || high[v] == OVERFLOW)) {
        high[v] = bound;
        changed = true;
      }
    }
    return changed;
  }

  /** The bounds as rows that are not negative. */
  List<long[]> rows() {
    List<long[]> rows = new ArrayList<>();
    for (int v = 0; v < low.length; v++) {
      if (low[v] != OVERFLOW) {
        rows.add(CoefficientRows.single(low.length, v, 1, -low[v]));
      }
      if (high[v] != OVERFLOW) {
        rows.add(CoefficientRows.single(low.length, v, -1, high[v]));
      }
    }
    return rows;
  }

  private static long extreme(long[] row, int skipped, long[] ifPositive, long[] ifNegative) {
    long sum = row[row.length - 1];
    for (int v = 0; v < ifPositive.length && sum != OVERFLOW; v++) {
      if (row[v] != 0 && v != skipped) {
        sum =
            CoefficientRows.add(
                sum, CoefficientRows.multiply(row[v], row[v] > 0 ? ifPositive[v] : ifNegative[v]));
      }
    }
    return sum;
  }
}
