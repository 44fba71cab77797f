package dev.updraft.lift;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * What the constants of {@code VectorOperators} compute in one lane. Each does what the JDK's own
 * Java code for it does.
 */
final class LaneOperators {
  private static final Set<String> ON_ALL =
      Set.of("ADD", "SUB", "MUL", "DIV", "MIN", "MAX", "NEG", "ABS");

  private static final Set<String> ON_DOUBLES =
      Set.of(
          "SQRT", "SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "ATAN2", "SINH", "COSH", "TANH",
          "EXP", "EXPM1", "LOG", "LOG10", "LOG1P", "POW", "CBRT", "HYPOT");

  private final IntrinsicCall call;
  private final Exprs pool;
  private final Element element;
  private final int bits;

  LaneOperators(IntrinsicCall call, Element element) {
    this.call = call;
    this.pool = call.pool();
    this.element = element;
    this.bits = Byte.SIZE * element.bytes();
  }

  static boolean isShift(String operator) {
    return Set.of("LSHL", "ASHR", "LSHR", "ROL", "ROR").contains(operator);
  }

  /** A unary, binary or ternary operator. */
  Expr apply(String operator, List<Expr> operands) {
    Expr first = operands.get(0);
    Expr[] all = operands.toArray(Expr[]::new);
    if (operator.equals("FIRST_NONZERO")) {
      return isZero(first).choose(all[1], first);
    }
    if (ON_ALL.contains(operator)) {
      Op op = Op.valueOf(operator);
      if (op.throwsOnZero(first.kind())) {
        call.builder().throwsIf(isZero(all[1]), "the divisor " + all[1] + " is zero");
      }
      return ArrayAccesses.narrow(pool.apply(op, all), element);
    }
    if (first.kind().isInteger()) {
      return ArrayAccesses.narrow(onIntegers(operator, all), element);
    }
    if (operator.equals("FMA")) {
      return pool.apply(Op.FMA, all);
    }
    if (!ON_DOUBLES.contains(operator)) {
      throw unknown(operator);
    }
    Arrays.setAll(all, i -> cast(all[i], Element.DOUBLE));
    return cast(pool.apply(Op.valueOf(operator), all), element);
  }

  private Expr onIntegers(String operator, Expr[] all) {
    Expr a = all[0];
    Expr b = all[Math.min(1, all.length - 1)];
    return switch (operator) {
      case "AND", "OR", "XOR" -> pool.apply(Op.valueOf(operator), a, b);
      case "NOT" -> not(a);
      case "AND_NOT" -> pool.apply(Op.AND, a, not(b));
      case "ZOMO" -> isZero(a).choose(a.like(0), a.like(-1));
      case "BITWISE_BLEND" ->
          pool.apply(Op.XOR, a, pool.apply(Op.AND, pool.apply(Op.XOR, a, b), all[2]));
      case "LSHL" -> shift(Op.SHL, a, b);
      case "ASHR" -> shift(Op.SHR, a, b);
      case "LSHR" -> shift(Op.USHR, unsigned(a), b);
      case "ROL" -> rotateLeft(a, b);
      case "ROR" -> rotateLeft(a, pool.apply(Op.NEG, b));
      case "UMIN" -> isBelowUnsigned(a, b).choose(a, b);
      case "UMAX" -> isBelowUnsigned(a, b).choose(b, a);
      case "BIT_COUNT" -> pool.apply(Op.BIT_COUNT, unsigned(a)).as(a.kind());
      case "LEADING_ZEROS_COUNT" ->
          pool.apply(Op.LEADING_ZEROS, unsigned(a))
              .plus(Math.min(0, bits - Integer.SIZE))
              .as(a.kind());
      case "TRAILING_ZEROS_COUNT" ->
          pool.apply(Op.MIN, pool.apply(Op.TRAILING_ZEROS, a), pool.integer(bits)).as(a.kind());
      case "REVERSE_BYTES" ->
          Bits.join(Bits.split(a, element, Element.BYTE, true), Element.BYTE, element, false);
      default -> throw unknown(operator);
    };
  }

  Expr compare(String operator, Expr a, Expr b) {
    // Before JDK 24 the unsigned comparisons had longer names.
    String name = operator.replace("UNSIGNED_", "U");
    if (name.startsWith("U") && !a.kind().isInteger()) {
      throw unknown(operator);
    }
    return switch (name) {
      case "EQ" -> a.equalTo(b);
      case "NE" -> a.equalTo(b).not();
      case "LT" -> a.below(b);
      case "GT" -> b.below(a);
      case "LE" -> pool.apply(Op.LE, a, b);
      case "GE" -> pool.apply(Op.LE, b, a);
      case "ULT" -> isBelowUnsigned(a, b);
      case "UGT" -> isBelowUnsigned(b, a);
      case "ULE" -> isBelowUnsigned(b, a).not();
      case "UGE" -> isBelowUnsigned(a, b).not();
      default -> throw unknown(operator);
    };
  }

  Expr test(String operator, Expr a) {
    Expr raw = Bits.raw(a);
    if (operator.equals("IS_DEFAULT") || operator.equals("IS_NEGATIVE")) {
      return operator.equals("IS_DEFAULT") ? isZero(a) : raw.below(raw.like(0));
    }
    if (!a.kind().isFloating()) {
      throw unknown(operator);
    }
    Expr size = pool.apply(Op.ABS, a);
    return switch (operator) {
      case "IS_NAN" -> a.equalTo(a).not();
      case "IS_FINITE" -> size.below(number(Double.POSITIVE_INFINITY));
      case "IS_INFINITE" -> size.equalTo(number(Double.POSITIVE_INFINITY));
      default -> throw unknown(operator);
    };
  }

  /** The value with which a reduction starts. */
  Expr identity(String operator) {
    boolean floats = element.kind().isFloating();
    long least = -1L << (bits - 1);
    return switch (operator) {
      case "ADD", "OR", "XOR", "FIRST_NONZERO", "UMAX" -> number(0);
      case "MUL" -> number(1);
      case "AND", "UMIN" -> number(-1);
      case "MIN" ->
          floats ? number(Double.POSITIVE_INFINITY) : pool.constant(element.kind(), ~least);
      case "MAX" ->
          floats ? number(Double.NEGATIVE_INFINITY) : pool.constant(element.kind(), least);
      default -> throw unknown(operator);
    };
  }

  /** A number as Java casts it to a type of lane. */
  static Expr cast(Expr value, Element to) {
    Op op = Op.valueOf("TO_" + to.kind());
    return ArrayAccesses.narrow(
        value.kind() == to.kind() ? value : value.pool().apply(op, value), to);
  }

  private Expr number(double value) {
    return cast(pool.constant(Kind.DOUBLE, Arithmetic.bits(value)), element);
  }

  private static Expr isZero(Expr value) {
    Expr raw = Bits.raw(value);
    return raw.equalTo(raw.like(0));
  }

  private Expr not(Expr value) {
    return pool.apply(Op.XOR, value, value.like(-1));
  }

  private Expr unsigned(Expr value) {
    return Bits.unsigned(value, element, value.kind());
  }

  /** Extending the sign keeps the unsigned order of bytes and shorts. */
  private Expr isBelowUnsigned(Expr a, Expr b) {
    Expr sign = a.like(a.kind() == Kind.LONG ? Long.MIN_VALUE : Integer.MIN_VALUE);
    return pool.apply(Op.XOR, a, sign).below(pool.apply(Op.XOR, b, sign));
  }

  private Expr shift(Op op, Expr value, Expr distance) {
    return pool.apply(op, value, pool.apply(Op.AND, distance.as(Kind.INT), pool.integer(bits - 1)));
  }

  private Expr rotateLeft(Expr value, Expr distance) {
    Expr back = pool.apply(Op.NEG, distance);
    return pool.apply(Op.OR, shift(Op.SHL, value, distance), shift(Op.USHR, unsigned(value), back));
  }

  private Refused unknown(String operator) {
    String type = element.name().toLowerCase(Locale.ROOT);
    return call.builder()
        .refuse(Refusal.CALL, "it applies VectorOperators." + operator + " to lanes of " + type);
  }
}
