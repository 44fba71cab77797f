package dev.updraft.dependence;

import org.jspecify.annotations.Nullable;

/**
 * Arithmetic on rows: the coefficients of an affine form, followed by its constant. A row is never
 * changed once it is shared.
 */
final class CoefficientRows {
  /** Stands for any number that does not fit. All others can be negated. */
  static final long OVERFLOW = Long.MIN_VALUE;

  private CoefficientRows() {}

  static long add(long a, long b) {
    long sum = a + b;
    return a == OVERFLOW || b == OVERFLOW || ((a ^ sum) & (b ^ sum)) < 0 ? OVERFLOW : sum;
  }

  static long multiply(long a, long b) {
    long product = a * b;
    boolean small = a == (int) a && b == (int) b;
    return small || Math.multiplyHigh(a, b) == product >> 63 ? product : OVERFLOW;
  }

  static long constant(long[] row) {
    return row[row.length - 1];
  }

  static boolean fits(long[] row) {
    for (long entry : row) {
      if (entry == OVERFLOW) {
        return false;
      }
    }
    return true;
  }

  /** {@code p * a + q * b}, with {@link #OVERFLOW} where an entry does not fit. */
  static long[] combine(long p, long[] a, long q, long[] b) {
    long[] sum = new long[a.length];
    for (int i = 0; i < sum.length; i++) {
      sum[i] = add(multiply(p, a[i]), multiply(q, b[i]));
    }
    return sum;
  }

  static long[] negate(long[] row) {
    return combine(-1, row, 0, row);
  }

  static long[] plus(long[] row, long value) {
    long[] sum = row.clone();
    sum[sum.length - 1] = add(constant(row), value);
    return sum;
  }

  /** The row of {@code coefficient * variable + constant}. */
  static long[] single(int width, int variable, long coefficient, long constant) {
    long[] row = new long[width + 1];
    row[variable] = coefficient;
    row[width] = constant;
    return row;
  }

  /** The greatest common divisor of the coefficients; 0 for a constant. */
  static long gcd(long[] row) {
    long gcd = 0;
    for (int i = 0; i < row.length - 1 && gcd != 1; i++) {
      long other = Math.abs(row[i]);
      while (other != 0) {
        long rest = gcd % other;
        gcd = other;
        other = rest;
      }
    }
    return gcd;
  }

  /** Divides every entry, rounding the constant down. */
  static long[] divide(long[] row, long divisor) {
    if (divisor == 1) {
      return row;
    }
    long[] quotient = new long[row.length];
    for (int i = 0; i < row.length; i++) {
      quotient[i] = Math.floorDiv(row[i], divisor);
    }
    return quotient;
  }

  /** Whether the coefficients of {@code a} are those of {@code b} times the sign. */
  static boolean parallel(long[] a, int sign, long[] b) {
    for (int i = 0; i < a.length - 1; i++) {
      if (a[i] != sign * b[i]) {
        return false;
      }
    }
    return true;
  }

  /** The number of variables with a coefficient. */
  static int degree(long[] row) {
    int count = 0;
    for (int i = 0; i < row.length - 1; i++) {
      count += row[i] == 0 ? 0 : 1;
    }
    return count;
  }

  /** The first of the rows whose coefficients are those of {@code row} times the sign. */
  static long @Nullable [] find(Iterable<long[]> rows, int sign, long[] row) {
    for (long[] other : rows) {
      if (parallel(other, sign, row)) {
        return other;
      }
    }
    return null;
  }
}
