package dev.updraft.dependence;

import java.util.Arrays;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The integer points that satisfy some affine conditions. The iterations of
 *
 * <pre>{@code
 * for (int i = 0; i < 100; i++)
 *   for (int j = 0; j <= i; j++)
 * }</pre>
 *
 * are {@code i >= 0, 99 - i >= 0, j >= 0, i - j >= 0}. Every answer is sound. It is also exact
 * unless the work passes a fixed budget or a number passes 63 bits.
 */
public final class Polyhedron {
  /** No condition. */
  public static final Polyhedron ALL = new Polyhedron(new Linear[0], new Linear[0]);

  private final Linear[] zeros;
  private final Linear[] nonNegatives;

  private Polyhedron(Linear[] zeros, Linear[] nonNegatives) {
    this.zeros = zeros;
    this.nonNegatives = nonNegatives;
  }

  /** The points of this polyhedron where {@code form >= 0}. */
  public Polyhedron atLeastZero(Linear form) {
    return new Polyhedron(zeros, concat(nonNegatives, form));
  }

  /** The points of this polyhedron where {@code form == 0}. */
  public Polyhedron zero(Linear form) {
    return new Polyhedron(concat(zeros, form), nonNegatives);
  }

  /** The points of this polyhedron where {@code least <= form <= most}. */
  public Polyhedron between(long least, Linear form, long most) {
    return atLeastZero(form.minus(least)).atLeastZero(Linear.constant(most).minus(form));
  }

  public Polyhedron and(Polyhedron other) {
    return new Polyhedron(concat(zeros, other.zeros), concat(nonNegatives, other.nonNegatives));
  }

  public Polyhedron rename(IntUnaryOperator names) {
    return new Polyhedron(rename(zeros, names), rename(nonNegatives, names));
  }

  private static Linear[] rename(Linear[] forms, IntUnaryOperator names) {
    Linear[] renamed = new Linear[forms.length];
    for (int i = 0; i < forms.length; i++) {
      renamed[i] = forms[i].rename(names);
    }
    return renamed;
  }

  /** True only where it is proved that there is no point. */
  public boolean isEmpty() {
    return new Omega().provesEmpty(constraints(Linear.ZERO));
  }

  /** A value that the form never falls below. Absent if there is none, or no point at all. */
  public OptionalLong min(Linear form) {
    return Extrema.min(constraints(form));
  }

  /** A value that the form never exceeds. Absent if there is none, or no point at all. */
  public OptionalLong max(Linear form) {
    return Extrema.max(constraints(form));
  }

  /** Whether the conditions are the same and in the same order, which makes a cheap cache key. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof Polyhedron other
        && Arrays.equals(zeros, other.zeros)
        && Arrays.equals(nonNegatives, other.nonNegatives);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(zeros) * 31 + Arrays.hashCode(nonNegatives);
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ", "{", "}");
    for (Linear form : zeros) {
      text.add(form + " = 0");
    }
    for (Linear form : nonNegatives) {
      text.add(form + " >= 0");
    }
    return text.toString();
  }

  /** The conditions and a form as rows over the same columns. */
  Constraints constraints(Linear form) {
    int[] columns = form.variables();
    for (Linear condition : concat(zeros, nonNegatives)) {
      for (int variable : condition.variables()) {
        if (Arrays.binarySearch(columns, variable) < 0) {
          columns = Arrays.copyOf(columns, columns.length + 1);
          columns[columns.length - 1] = variable;
          Arrays.sort(columns);
        }
      }
    }
    Constraints result = new Constraints(form.row(columns));
    for (Linear zero : zeros) {
      result.addEquality(zero.row(columns));
    }
    for (Linear nonNegative : nonNegatives) {
      result.add(nonNegative.row(columns));
    }
    return result;
  }

  private static Linear[] concat(Linear[] first, Linear... second) {
    Linear[] both = new Linear[first.length + second.length];
    System.arraycopy(first, 0, both, 0, first.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }
}
