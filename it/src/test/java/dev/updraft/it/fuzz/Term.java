package dev.updraft.it.fuzz;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * An int expression with bounds on its value in each of a program's calls. They size the arrays, so
 * that a subscript just fits, or just does not.
 */
record Term(String text, long[] least, long[] most) {
  static final int CALLS = 3;
  static final Term ZERO = of(0);
  static final Term ONE = of(1);

  static Term of(long constant) {
    return of(constant < 0 ? "(" + constant + ")" : "" + constant, call -> constant);
  }

  static Term of(String text, IntToLongFunction valueInCall) {
    long[] values = IntStream.range(0, CALLS).mapToLong(valueInCall).toArray();
    return new Term(text, values, values);
  }

  /** From {@code first} up to just below {@code end}, or only {@code first}. */
  static Term between(String text, Term first, Term end) {
    long[] most = new long[CALLS];
    Arrays.setAll(most, call -> Math.max(first.least[call], end.most[call] - 1));
    return new Term(text, first.least, most);
  }

  Term plus(Term other) {
    return other.is(0) ? this : is(0) ? other : with(this + " + " + other, other, Long::sum);
  }

  Term minus(Term other) {
    return other.is(0) ? this : with(this + " - " + other.atom(), other, (a, b) -> a - b);
  }

  Term times(Term other) {
    return other.is(1) ? this : with(atom() + " * " + other.atom(), other, (a, b) -> a * b);
  }

  /** Applies an operator that is monotonic in each operand. */
  Term with(String spelling, Term other, LongBinaryOperator operator) {
    long[] low = new long[CALLS];
    long[] high = new long[CALLS];
    for (int call = 0; call < CALLS; call++) {
      long[] corners = {
        operator.applyAsLong(least[call], other.least[call]),
        operator.applyAsLong(least[call], other.most[call]),
        operator.applyAsLong(most[call], other.least[call]),
        operator.applyAsLong(most[call], other.most[call])
      };
      low[call] = LongStream.of(corners).min().orElseThrow();
      high[call] = LongStream.of(corners).max().orElseThrow();
    }
    return new Term(spelling, low, high);
  }

  /** The same values, written another way. */
  Term spelt(String spelling) {
    return new Term(spelling, least, most);
  }

  long lowest() {
    return LongStream.of(least).min().orElseThrow();
  }

  long highest() {
    return LongStream.of(most).max().orElseThrow();
  }

  String atom() {
    return text.contains(" ") ? "(" + text + ")" : text;
  }

  private boolean is(long constant) {
    return text.equals("" + constant);
  }

  @Override
  public String toString() {
    return text;
  }
}
