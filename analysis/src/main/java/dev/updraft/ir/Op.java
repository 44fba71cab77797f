package dev.updraft.ir;

/**
 * A pure, total operator with Java's meaning. Its first operand's kind selects the overload. An
 * integer division or remainder by zero gives 0, so that it can be computed before it is checked.
 */
public enum Op {
  ADD,
  SUB,
  MUL,
  DIV,
  REM,
  NEG,
  SHL,
  SHR,
  USHR,
  /** Also on truth values, as are {@link #OR} and {@link #XOR}. */
  AND,
  OR,
  XOR,
  /** On truth values only. */
  NOT,
  EQ,
  LT,
  LE,
  /** -1, 0 or 1, as {@code lcmp}; -1 if an operand is NaN, as {@code fcmpl}. */
  CMPL,
  /** As {@link #CMPL}, but 1 if an operand is NaN. */
  CMPG,
  TO_INT,
  TO_LONG,
  TO_FLOAT,
  TO_DOUBLE,
  TO_BYTE,
  TO_CHAR,
  TO_SHORT,
  ABS,
  MIN,
  MAX,
  SQRT,
  FMA,
  ROUND,
  RINT,
  FLOOR,
  CEIL,
  FLOOR_DIV,
  FLOOR_MOD,
  COPY_SIGN,
  IEEE_REMAINDER,
  MULTIPLY_HIGH,
  BIT_COUNT,
  LEADING_ZEROS,
  TRAILING_ZEROS,
  /** {@code floatToRawIntBits} and {@code doubleToRawLongBits}. */
  TO_BITS,
  /** {@code intBitsToFloat} and {@code longBitsToDouble}. */
  FROM_BITS,
  /** {@code float16ToFloat}, of the low 16 bits. Only a JDK that has that method leads to it. */
  FROM_HALF,

  // Math's functions whose last bit is the JVM's choice.
  SIN,
  COS,
  TAN,
  ASIN,
  ACOS,
  ATAN,
  ATAN2,
  SINH,
  COSH,
  TANH,
  EXP,
  EXPM1,
  LOG,
  LOG10,
  LOG1P,
  POW,
  CBRT,
  HYPOT,

  // StrictMath's, whose every bit is fixed.
  STRICT_SIN,
  STRICT_COS,
  STRICT_TAN,
  STRICT_ASIN,
  STRICT_ACOS,
  STRICT_ATAN,
  STRICT_ATAN2,
  STRICT_SINH,
  STRICT_COSH,
  STRICT_TANH,
  STRICT_EXP,
  STRICT_EXPM1,
  STRICT_LOG,
  STRICT_LOG10,
  STRICT_LOG1P,
  STRICT_POW,
  STRICT_CBRT,
  STRICT_HYPOT;

  /** The number of operands. All have one kind, except that a shift's distance is an int. */
  public int arity() {
    return switch (this) {
      case FMA -> 3;
      case ADD, SUB, MUL, DIV, REM, SHL, SHR, USHR, AND, OR, XOR, EQ, LT, LE, CMPL, CMPG -> 2;
      case MIN, MAX, FLOOR_DIV, FLOOR_MOD, COPY_SIGN, IEEE_REMAINDER, MULTIPLY_HIGH -> 2;
      case ATAN2, POW, HYPOT, STRICT_ATAN2, STRICT_POW, STRICT_HYPOT -> 2;
      default -> 1;
    };
  }

  /** Whether the operator exists for a first operand of this kind. */
  public boolean accepts(Kind operand) {
    return switch (this) {
      case NOT -> operand == Kind.BOOL;
      case AND, OR, XOR -> operand == Kind.BOOL || operand.isInteger();
      case EQ -> operand != Kind.REF;
      case ADD, SUB, MUL, DIV, REM, NEG, LT, LE, CMPL, CMPG, ABS, MIN, MAX ->
          operand.isInteger() || operand.isFloating();
      case TO_INT, TO_LONG, TO_FLOAT, TO_DOUBLE -> operand != Kind.REF;
      case TO_BYTE, TO_CHAR, TO_SHORT, FROM_HALF -> operand == Kind.INT;
      case SHL, SHR, USHR, FLOOR_DIV, FLOOR_MOD, FROM_BITS -> operand.isInteger();
      case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> operand.isInteger();
      case MULTIPLY_HIGH -> operand == Kind.LONG;
      case FMA, ROUND, COPY_SIGN, TO_BITS -> operand.isFloating();
      default -> operand == Kind.DOUBLE;
    };
  }

  /** Whether it is one of the functions that take tens of instructions, such as a sine. */
  public boolean isElementary() {
    return compareTo(SIN) >= 0;
  }

  /** Whether Java throws where the second operand is zero. */
  public boolean throwsOnZero(Kind operand) {
    return operand.isInteger()
        && (this == DIV || this == REM || this == FLOOR_DIV || this == FLOOR_MOD);
  }

  /** The kind of the result, given the kind of the first operand. */
  public Kind result(Kind operand) {
    return switch (this) {
      case EQ, LT, LE -> Kind.BOOL;
      case CMPL, CMPG, TO_INT, TO_BYTE, TO_CHAR, TO_SHORT -> Kind.INT;
      case TO_LONG -> Kind.LONG;
      case TO_FLOAT, FROM_HALF -> Kind.FLOAT;
      case TO_DOUBLE -> Kind.DOUBLE;
      case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> Kind.INT;
      case ROUND, TO_BITS -> operand == Kind.FLOAT ? Kind.INT : Kind.LONG;
      case FROM_BITS -> operand == Kind.INT ? Kind.FLOAT : Kind.DOUBLE;
      default -> operand;
    };
  }
}
