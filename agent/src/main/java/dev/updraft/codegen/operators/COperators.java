package dev.updraft.codegen.operators;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.DeviceInfo.Dialect;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Op;
import java.util.Locale;
import java.util.Optional;

/**
 * Java's types, literals and operators in the C that OpenCL and CUDA share. Each expression that it
 * returns can be an operand without more parentheses, and names each of its own operands once.
 * Names that start with {@code java_} are the prelude's.
 */
public final class COperators {
  private COperators() {}

  /** A truth value is a {@code jint} that is 0 or 1. */
  public static String type(Kind kind) {
    return switch (kind) {
      case BOOL, INT -> "jint";
      case LONG -> "jlong";
      case FLOAT -> "jfloat";
      case DOUBLE -> "jdouble";
      case REF -> throw new IllegalArgumentException("a reference has no type on a device");
    };
  }

  public static String type(Element element) {
    return switch (element) {
      case BOOLEAN, BYTE -> "jbyte";
      case CHAR -> "jchar";
      case SHORT -> "jshort";
      default -> type(element.kind());
    };
  }

  /** Floating-point values are in hexadecimal, which no compiler rounds. */
  public static String literal(Kind kind, long bits) {
    String text =
        switch (kind) {
          case BOOL, INT -> bits == Integer.MIN_VALUE ? "-2147483647 - 1" : Long.toString(bits);
          case LONG ->
              bits == Long.MIN_VALUE
                  ? "((jlong) -9223372036854775807L - 1)"
                  : "((jlong) " + bits + "L)";
          case FLOAT ->
              Float.isFinite(Arithmetic.asFloat(bits))
                  ? Float.toHexString(Arithmetic.asFloat(bits)) + "f"
                  : "java_from_bits_int(" + literal(Kind.INT, bits) + ")";
          case DOUBLE ->
              Double.isFinite(Arithmetic.asDouble(bits))
                  ? Double.toHexString(Arithmetic.asDouble(bits))
                  : "java_from_bits_long(" + literal(Kind.LONG, bits) + ")";
          case REF -> throw new IllegalArgumentException("a reference has no literal");
        };
    return text.startsWith("-") ? "(" + text + ")" : text;
  }

  /**
   * An expression with the value that {@link Arithmetic#apply} gives, within what the mode allows.
   *
   * @param kind the kind of the first operand
   * @param operands names, literals, calls or expressions in parentheses
   */
  public static String spell(Op op, Kind kind, MathMode mode, String... operands) {
    if (!Intrinsics.runsOnDevice(op, kind, mode) || operands.length != op.arity()) {
      throw new IllegalArgumentException(op + " of " + operands.length + " " + kind + ", " + mode);
    }
    String name = op.name().toLowerCase(Locale.ROOT);
    if (Intrinsics.isInexact(op)) {
      // C's pow(1, NaN) and pow(-1, infinity) are 1, and Java's are NaN.
      String prefix = mode == MathMode.SPEC ? "java_" : op == Op.POW ? "java_fast_" : "";
      return call(prefix + name, operands);
    }
    String plain =
        kind.isFloating() ? onFloats(op, kind, mode, operands) : onIntegers(op, kind, operands);
    if (!plain.isEmpty()) {
      return plain;
    }
    return switch (op) {
      case EQ -> infix("==", operands);
      case LT -> infix("<", operands);
      case LE -> infix("<=", operands);
      case TO_FLOAT, TO_DOUBLE -> cast(type(op.result(kind)), operands[0]);
      default -> call("java_" + name + "_" + type(kind).substring(1), operands);
    };
  }

  /** The square root of a float, as a float. */
  public static String floatRoot(MathMode mode, String operand) {
    return (mode == MathMode.FAST ? "sqrt(" : "java_sqrt_float(") + operand + ")";
  }

  /** What must stand before a kernel: the dialect's macros, and the functions that it calls. */
  public static String prelude(Dialect dialect, MathMode mode, CharSequence kernel) {
    String contraction = "#define CONTRACTS " + (mode == MathMode.FAST ? 1 : 0) + "\n";
    return contraction + dialect.header() + CLibrary.definitionsFor(kernel);
  }

  /** Whether an operation does more with a float than to pass its bits on. */
  public static boolean computesOnFloats(Expr operation) {
    return (operation.kind() == Kind.FLOAT || operation.operand(0).kind() == Kind.FLOAT)
        && operation.op() != Op.TO_BITS
        && operation.op() != Op.FROM_BITS;
  }

  /** What a device lacks of the types and atomics that a kernel uses, such as "doubles". */
  public static Optional<String> lacking(DeviceInfo device, CharSequence kernel) {
    String code = CLibrary.definitionsFor(kernel) + kernel;
    if (!device.doubles() && code.contains("jdouble")) {
      return Optional.of("doubles");
    }
    return !device.longAtomics() && code.contains("ATOMIC_ADD_LONG")
        ? Optional.of("atomic addition of longs")
        : Optional.empty();
  }

  /** The spelling that needs no function of the prelude, or empty. */
  private static String onFloats(Op op, Kind kind, MathMode mode, String[] operands) {

    return switch (op) {
      case ADD -> mode == MathMode.FAST ? infix("+", operands) : "";
      case SUB -> mode == MathMode.FAST ? infix("-", operands) : "";
      case MUL -> mode == MathMode.FAST ? infix("*", operands) : "";
      // Every device rounds the quotients of doubles correctly.
      case DIV -> kind == Kind.DOUBLE || mode == MathMode.FAST ? infix("/", operands) : "";

      case NEG -> "(-" + operands[0] + ")";
      case REM -> call("fmod", operands);
      case ABS -> call("fabs", operands);
      case COPY_SIGN -> call("copysign", operands);
      case IEEE_REMAINDER -> call("remainder", operands);
      case SQRT, FMA, RINT, FLOOR, CEIL -> call(op.name().toLowerCase(Locale.ROOT), operands);
      default -> "";
    };
  }

  private static String onIntegers(Op op, Kind kind, String[] operands) {
    return switch (op) {
      case AND -> infix("&", operands);
      case OR -> infix("|", operands);
      case XOR -> infix("^", operands);
      case NOT -> "(!" + operands[0] + ")";
      case TO_INT, TO_LONG -> cast(type(op.result(kind)), operands[0]);
      case TO_BYTE -> cast("jint", cast("jbyte", operands[0]));
      case TO_CHAR -> cast("jint", cast("jchar", operands[0]));
      case TO_SHORT -> cast("jint", cast("jshort", operands[0]));
      default -> "";
    };
  }

  private static String infix(String operator, String[] operands) {
    return "(" + operands[0] + " " + operator + " " + operands[1] + ")";
  }

  private static String cast(String type, String operand) {
    return "((" + type + ") " + operand + ")";
  }

  private static String call(String function, String[] operands) {
    return function + "(" + String.join(", ", operands) + ")";
  }
}
