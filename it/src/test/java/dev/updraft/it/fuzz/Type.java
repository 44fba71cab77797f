package dev.updraft.it.fuzz;

import java.util.List;
import java.util.Locale;

/** A primitive type, with literals from plain to awkward. */
enum Type {
  BOOLEAN('Z', "true false"),
  BYTE('B', "((byte)3) ((byte)-128)"),
  CHAR('C', "'a' ((char)65535)"),
  SHORT('S', "((short)3) ((short)-32768)"),
  INT('I', "1 0 2 3 7 (-1) (-5) 31 33 255 46341 Integer.MAX_VALUE Integer.MIN_VALUE"),
  LONG('J', "1L 0L 3L (-1L) 4294967297L 6364136223846793005L Long.MAX_VALUE Long.MIN_VALUE"),
  FLOAT('F', "1f 0f 2f 0.1f 0.5f (-2.5f) 3f 4f (-0f) 1e30f 1e-42f Float.NEGATIVE_INFINITY"),
  DOUBLE('D', "1.0 0.0 2.0 0.1 0.5 (-2.5) 3.0 0.25 (-0.0) 1e300 1e-310 Double.NaN");

  /** The types that arithmetic is done in. */
  static final List<Type> NUMBERS = List.of(INT, LONG, FLOAT, DOUBLE);

  final char letter;
  final List<String> literals;

  Type(char letter, String literals) {
    this.letter = letter;
    this.literals = List.of(literals.split(" "));
  }

  static Type of(char letter) {
    return List.of(values()).stream().filter(t -> t.letter == letter).findFirst().orElseThrow();
  }

  boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** As in {@code FloatBuffer}. */
  String title() {
    return name().charAt(0) + toString().substring(1);
  }

  /** An integer expression that tells any two values apart, except one NaN from another. */
  String bits(String value) {
    return switch (this) {
      case BOOLEAN -> "(" + value + " ? 1 : 0)";
      case FLOAT -> "Float.floatToIntBits(" + value + ")";
      case DOUBLE -> "Double.doubleToLongBits(" + value + ")";
      default -> value;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
