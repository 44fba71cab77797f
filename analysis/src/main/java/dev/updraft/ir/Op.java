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
  FLOOR_MOD;

  /** The kind of the result, given the kind of the first operand. */
  public Kind result(Kind operand) {
    return switch (this) {
      case EQ, LT, LE -> Kind.BOOL;
      case CMPL, CMPG, TO_INT, TO_BYTE, TO_CHAR, TO_SHORT -> Kind.INT;
      case TO_LONG -> Kind.LONG;
      case TO_FLOAT -> Kind.FLOAT;
      case TO_DOUBLE -> Kind.DOUBLE;
      case ROUND -> operand == Kind.FLOAT ? Kind.INT : Kind.LONG;
      default -> operand;
    };
  }
}
