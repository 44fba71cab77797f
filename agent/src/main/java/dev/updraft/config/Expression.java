package dev.updraft.config;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.ToLongFunction;

/** A bound of a declared section, such as {@code n * (m + 1)}. */
public sealed interface Expression {

  /**
   * The value, given that of each name.
   *
   * @throws ArithmeticException on an overflow or a division by zero
   */
  long evaluate(ToLongFunction<String> values);

  /** The names that {@link #evaluate} asks for. */
  Set<String> names();

  /** A whole number. */
  record Constant(long value) implements Expression {
    @Override
    public long evaluate(ToLongFunction<String> values) {
      return value;
    }

    @Override
    public Set<String> names() {
      return Set.of();
    }

    @Override
    public String toString() {
      return Long.toString(value);
    }
  }

  /** {@code n}, {@code arg2}, {@code this.width} or {@code in.length}, dots included. */
  record Name(String name) implements Expression {
    @Override
    public long evaluate(ToLongFunction<String> values) {
      return values.applyAsLong(name);
    }

    @Override
    public Set<String> names() {
      return Set.of(name);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  /** One of {@code + - * / %}, with Java's meaning. */
  record Binary(char operator, Expression left, Expression right) implements Expression {
    @Override
    public long evaluate(ToLongFunction<String> values) {
      long a = left.evaluate(values);
      long b = right.evaluate(values);
      return switch (operator) {
        case '+' -> Math.addExact(a, b);
        case '-' -> Math.subtractExact(a, b);
        case '*' -> Math.multiplyExact(a, b);
        case '/' -> b == -1 ? Math.negateExact(a) : a / b;
        default -> a % b;
      };
    }

    @Override
    public Set<String> names() {
      Set<String> names = new LinkedHashSet<>(left.names());
      names.addAll(right.names());
      return names;
    }

    @Override
    public String toString() {
      return operand(left) + operator + operand(right);
    }

    private static String operand(Expression operand) {
      return operand instanceof Binary ? "(" + operand + ")" : operand.toString();
    }
  }
}
