package dev.updraft.ir;

/** Computes operators as this JVM does, on values that travel as bits (see {@link Kind}). */
public final class Arithmetic {
  private Arithmetic() {}

  /**
   * The bits of the result.
   *
   * @param kind the kind of the first operand
   */
  public static long apply(Op op, Kind kind, long... bits) {
    if (!op.accepts(kind) || bits.length != op.arity()) {
      throw new IllegalArgumentException(op + " of " + bits.length + " " + kind);
    }
    long a = bits[0];
    long b = bits.length > 1 ? bits[1] : 0;
    long c = bits.length > 2 ? bits[2] : 0;
    return switch (kind) {
      case LONG -> onLongs(op, a, b);
      case FLOAT -> onFloats(op, asFloat(a), asFloat(b), asFloat(c));
      case DOUBLE -> onDoubles(op, asDouble(a), asDouble(b), asDouble(c));
      default -> onInts(op, (int) a, (int) b);
    };
  }

  public static long bits(float value) {
    return Float.floatToRawIntBits(value);
  }

  public static long bits(double value) {
    return Double.doubleToRawLongBits(value);
  }

  public static float asFloat(long bits) {
    return Float.intBitsToFloat((int) bits);
  }

  public static double asDouble(long bits) {
    return Double.longBitsToDouble(bits);
  }

  private static long onInts(Op op, int a, int b) {
    return switch (op) {
      case NOT -> a ^ 1;
      case SHL -> (long) (a << b);
      case SHR -> a >> b;
      case USHR -> a >>> b;
      case TO_BYTE -> (byte) a;
      case TO_CHAR -> (char) a;
      case TO_SHORT -> (short) a;
      case BIT_COUNT -> Integer.bitCount(a);
      case LEADING_ZEROS -> Integer.numberOfLeadingZeros(a);
      case TRAILING_ZEROS -> Integer.numberOfTrailingZeros(a);
      case TO_DOUBLE -> bits((double) a);
      default -> (int) onLongs(op, a, b);
    };
  }

  private static long onLongs(Op op, long a, long b) {
    if (b == 0 && op.throwsOnZero(Kind.LONG)) {
      return 0;
    }
    return switch (op) {
      case ADD -> a + b;
      case SUB -> a - b;
      case MUL -> a * b;
      case DIV -> a / b;
      case REM -> a % b;
      case NEG -> -a;
      case SHL -> a << b;
      case SHR -> a >> b;
      case USHR -> a >>> b;
      case AND -> a & b;
      case OR -> a | b;
      case XOR -> a ^ b;
      case EQ -> a == b ? 1 : 0;
      case LT -> a < b ? 1 : 0;
      case LE -> a <= b ? 1 : 0;
      case CMPL, CMPG -> Long.signum(Long.compare(a, b));
      case TO_INT -> (int) a;
      case TO_LONG, FROM_BITS -> a;
      case FROM_HALF -> bits(half((int) a));
      case TO_FLOAT -> bits((float) a);
      case TO_DOUBLE -> bits((double) a);
      case ABS -> a < 0 ? -a : a;
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
      case FLOOR_DIV -> Math.floorDiv(a, b);
      case FLOOR_MOD -> Math.floorMod(a, b);
      case MULTIPLY_HIGH -> Math.multiplyHigh(a, b);
      case BIT_COUNT -> Long.bitCount(a);
      case LEADING_ZEROS -> Long.numberOfLeadingZeros(a);
      case TRAILING_ZEROS -> Long.numberOfTrailingZeros(a);
      default -> throw new IllegalArgumentException(op + " of integers");
    };
  }

  /** JDK 17 has no method for this. A half float has 5 bits of exponent and 10 of fraction. */
  private static float half(int bits) {
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    float size =
        switch (exponent) {
          case 0 -> Math.scalb((float) fraction, -24);
          case 31 -> Float.intBitsToFloat(0x7f80_0000 | fraction << 13);
          default -> Math.scalb((float) (1024 + fraction), exponent - 25);
        };
    return Math.copySign(size, (float) (short) bits);
  }

  private static long onFloats(Op op, float a, float b, float c) {
    return switch (op) {
      case ADD -> bits(a + b);
      case SUB -> bits(a - b);
      case MUL -> bits(a * b);
      case DIV -> bits(a / b);
      case REM -> bits(a % b);
      case NEG -> bits(-a);
      case ABS -> bits(Math.abs(a));
      case MIN -> bits(Math.min(a, b));
      case MAX -> bits(Math.max(a, b));
      case FMA -> bits(Math.fma(a, b, c));
      case COPY_SIGN -> bits(Math.copySign(a, b));
      case ROUND -> Math.round(a);
      case TO_BITS -> bits(a);
      // Widening is exact, so comparisons and conversions are those of doubles.
      default -> onDoubles(op, a, b, c);
    };
  }

  private static long onDoubles(Op op, double a, double b, double c) {
    return switch (op) {
      case EQ -> a == b ? 1 : 0;
      case LT -> a < b ? 1 : 0;
      case LE -> a <= b ? 1 : 0;
      case CMPL -> a > b ? 1 : a == b ? 0 : -1;
      case CMPG -> a < b ? -1 : a == b ? 0 : 1;
      case TO_INT -> (int) a;
      case TO_LONG -> (long) a;
      case TO_FLOAT -> bits((float) a);
      case TO_DOUBLE, TO_BITS -> bits(a);
      case ROUND -> Math.round(a);
      case FMA -> bits(Math.fma(a, b, c));
      default -> bits(function(op, a, b));
    };
  }

  private static double function(Op op, double a, double b) {
    return switch (op) {
      case ADD -> a + b;
      case SUB -> a - b;
      case MUL -> a * b;
      case DIV -> a / b;
      case REM -> a % b;
      case NEG -> -a;
      case ABS -> Math.abs(a);
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
      case SQRT -> Math.sqrt(a);
      case RINT -> Math.rint(a);
      case FLOOR -> Math.floor(a);
      case CEIL -> Math.ceil(a);
      case COPY_SIGN -> Math.copySign(a, b);
      case IEEE_REMAINDER -> Math.IEEEremainder(a, b);
      case SIN -> Math.sin(a);
      case COS -> Math.cos(a);
      case TAN -> Math.tan(a);
      case ASIN -> Math.asin(a);
      case ACOS -> Math.acos(a);
      case ATAN -> Math.atan(a);
      case ATAN2 -> Math.atan2(a, b);
      case SINH -> Math.sinh(a);
      case COSH -> Math.cosh(a);
      case TANH -> Math.tanh(a);
      case EXP -> Math.exp(a);
      case EXPM1 -> Math.expm1(a);
      case LOG -> Math.log(a);
      case LOG10 -> Math.log10(a);
      case LOG1P -> Math.log1p(a);
      case POW -> Math.pow(a, b);
      case CBRT -> Math.cbrt(a);
      case HYPOT -> Math.hypot(a, b);
      case STRICT_SIN -> StrictMath.sin(a);
      case STRICT_COS -> StrictMath.cos(a);
      case STRICT_TAN -> StrictMath.tan(a);
      case STRICT_ASIN -> StrictMath.asin(a);
      case STRICT_ACOS -> StrictMath.acos(a);
      case STRICT_ATAN -> StrictMath.atan(a);
      case STRICT_ATAN2 -> StrictMath.atan2(a, b);
      case STRICT_SINH -> StrictMath.sinh(a);
      case STRICT_COSH -> StrictMath.cosh(a);
      case STRICT_TANH -> StrictMath.tanh(a);
      case STRICT_EXP -> StrictMath.exp(a);
      case STRICT_EXPM1 -> StrictMath.expm1(a);
      case STRICT_LOG -> StrictMath.log(a);
      case STRICT_LOG10 -> StrictMath.log10(a);
      case STRICT_LOG1P -> StrictMath.log1p(a);
      case STRICT_POW -> StrictMath.pow(a, b);
      case STRICT_CBRT -> StrictMath.cbrt(a);
      case STRICT_HYPOT -> StrictMath.hypot(a, b);
      default -> throw new IllegalArgumentException(op + " of floating-point values");
    };
  }
}
