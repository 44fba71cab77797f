package dev.updraft.ir;

/**
 * The type of a value. A number travels as a {@code long} of bits: an int sign-extended, a float's
 * raw bits sign-extended, a double's raw bits, a truth value as 0 or 1.
 */
public enum Kind {
  /** The result of a comparison. Java's {@code boolean} is an {@link #INT}, as in bytecode. */
  BOOL,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  REF;

  public boolean isInteger() {
    return this == INT || this == LONG;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** The local variable slots that a value takes. */
  public int slots() {
    return this == LONG || this == DOUBLE ? 2 : 1;
  }

  /** The kind of a value whose field descriptor starts with this character. */
  public static Kind ofDescriptor(char first) {
    return switch (first) {
      case 'J' -> LONG;
      case 'F' -> FLOAT;
      case 'D' -> DOUBLE;
      case 'L', '[' -> REF;
      default -> INT;
    };
  }
}
