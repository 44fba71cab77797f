package dev.updraft.dependence;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An immutable affine form such as {@code 4096*v0 + v1 - 1}, over numbered integer variables. It
 * never wraps: an operation whose result does not fit in longs throws {@link ArithmeticException}.
 */
public final class Linear {
  public static final Linear ZERO = new Linear(new int[0], new long[0], 0);

  /** In ascending order, each with a coefficient that is not zero. */
  private final int[] variables;

  private final long[] coefficients;
  private final long constant;

  private Linear(int[] variables, long[] coefficients, long constant) {
    this.variables = variables;
    this.coefficients = coefficients;
    this.constant = constant;
  }

  public static Linear constant(long value) {
    return ZERO.plus(value);
  }

  /** The value where every variable is zero. */
  public long constant() {
    return constant;
  }

  public static Linear variable(int variable) {
    return new Linear(new int[] {variable}, new long[] {1}, 0);
  }

  public long coefficient(int variable) {
    int at = Arrays.binarySearch(variables, variable);
    return at < 0 ? 0 : coefficients[at];
  }

  public boolean isConstant() {
    return variables.length == 0;
  }

  /** The variables that have a coefficient, in ascending order. */
  public int[] variables() {
    return variables.clone();
  }

  public Linear plus(long value) {
    return new Linear(variables, coefficients, Math.addExact(constant, value));
  }

  public Linear plus(Linear other) {
    return plusMultiple(1, other);
  }

  public Linear minus(long value) {
    return new Linear(variables, coefficients, Math.subtractExact(constant, value));
  }

  public Linear minus(Linear other) {
    return plusMultiple(-1, other);
  }

  public Linear times(long factor) {
    return ZERO.plusMultiple(factor, this);
  }

  /** Renames all variables at once. Two may get the same name. */
  public Linear rename(IntUnaryOperator names) {
    Linear result = constant(constant);
    for (int i = 0; i < variables.length; i++) {
      result = result.plusMultiple(coefficients[i], variable(names.applyAsInt(variables[i])));
    }
    return result;
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof Linear other
        && constant == other.constant
        && Arrays.equals(variables, other.variables)
        && Arrays.equals(coefficients, other.coefficients);
  }

  @Override
  public int hashCode() {
    return (Arrays.hashCode(variables) * 31 + Arrays.hashCode(coefficients)) * 31
        + Long.hashCode(constant);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < variables.length; i++) {
      text.append(coefficients[i]).append("*v").append(variables[i]).append(" + ");
    }
    return text.append(constant).toString().replace("+ -", "- ");
  }

  /** The coefficients of the given variables, which include this form's, and then the constant. */
  long[] row(int[] columns) {
    long[] row = new long[columns.length + 1];
    for (int i = 0; i < variables.length; i++) {
      row[Arrays.binarySearch(columns, variables[i])] = coefficients[i];
    }
    row[columns.length] = constant;
    return row;
  }

  private Linear plusMultiple(long factor, Linear other) {
    int[] names = new int[variables.length + other.variables.length];
    long[] sums = new long[names.length];
    int size = 0;
    int i = 0;
    int j = 0;
    while (i < variables.length || j < other.variables.length) {
      int mine = i < variables.length ? variables[i] : Integer.MAX_VALUE;
      int theirs = j < other.variables.length ? other.variables[j] : Integer.MAX_VALUE;
      long sum = i < variables.length && mine <= theirs ? coefficients[i++] : 0;
      if (j < other.variables.length && theirs <= mine) {
        sum = Math.addExact(sum, Math.multiplyExact(factor, other.coefficients[j++]));
      }
      if (sum != 0) {
        names[size] = Math.min(mine, theirs);
        sums[size++] = sum;
      }
    }
    return new Linear(
        Arrays.copyOf(names, size),
        Arrays.copyOf(sums, size),
        Math.addExact(constant, Math.multiplyExact(factor, other.constant)));
  }
}
