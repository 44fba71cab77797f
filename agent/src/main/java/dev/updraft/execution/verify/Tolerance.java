package dev.updraft.execution.verify;

import dev.updraft.ir.Kind;

/** When two results count as the same. All NaNs do. */
public enum Tolerance {
  /** Bit for bit. */
  NONE,

  /**
   * Where the config lets floating-point results change: if they agree in about the first half of
   * the digits of the largest value in the section.
   */
  ROUNDING;

  private static final double OF_FLOATS = 0x1p-11;
  private static final double OF_DOUBLES = 0x1p-26;

  boolean allows(Kind kind, long one, long other, double scale) {
    if (one == other || !kind.isFloating()) {
      return one == other;
    }
    double x = value(kind, one);
    double y = value(kind, other);
    if (Double.isNaN(x) || Double.isNaN(y)) {
      return Double.isNaN(x) && Double.isNaN(y);
    }
    return this == ROUNDING
        && Math.abs(x - y) <= scale * (kind == Kind.FLOAT ? OF_FLOATS : OF_DOUBLES);
  }

  /** How far two finite floating-point values are apart, as a share of {@code scale}; else 0. */
  static double error(Kind kind, long one, long other, double scale) {
    double error = kind.isFloating() ? Math.abs(value(kind, one) - value(kind, other)) / scale : 0;
    return Double.isFinite(error) ? error : 0;
  }

  /** The size of a finite floating-point value, else 0. */
  static double magnitude(Kind kind, long bits) {
    double value = kind.isFloating() ? value(kind, bits) : 0;
    return Double.isFinite(value) ? Math.abs(value) : 0;
  }

  static String text(Kind kind, long bits) {
    return switch (kind) {
      case FLOAT -> Float.toString(Float.intBitsToFloat((int) bits));
      case DOUBLE -> Double.toString(Double.longBitsToDouble(bits));
      default -> Long.toString(bits);
    };
  }

  private static double value(Kind kind, long bits) {
    return kind == Kind.FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
  }
}
