package dev.updraft.ir;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The JDK's methods that are one {@link Op}: those that are native, that the JVM replaces, or that
 * a device has an instruction for. The others, such as {@code Math.signum} or {@code
 * Integer.reverse}, are plain bytecode over these and are inlined like a user's methods.
 */
public final class Intrinsics {
  private static final String MATH = "java/lang/Math";
  private static final String STRICT_MATH = "java/lang/StrictMath";
  private static final Set<Op> INEXACT = EnumSet.range(Op.SIN, Op.HYPOT);
  private static final Set<Op> STRICT = EnumSet.range(Op.STRICT_SIN, Op.STRICT_HYPOT);
  private static final Map<String, Op> BY_METHOD = byMethod();

  /** A static method of the JDK, named as in a class file. */
  public record Method(String owner, String name, String descriptor) {}

  private Intrinsics() {}

  /** The operator that a static method computes. Its operands are the method's arguments. */
  public static Optional<Op> of(String owner, String name, String descriptor) {
    return Optional.ofNullable(BY_METHOD.get(owner + '.' + name + descriptor));
  }

  /** The method that computes an operator, or empty for one that bytecode expresses. */
  public static Optional<Method> method(Op op, Kind operand) {
    if (op.compareTo(Op.ABS) < 0 || !op.accepts(operand)) {
      return Optional.empty();
    }
    String parameters = op == Op.FROM_HALF ? "S" : descriptor(operand).repeat(op.arity());
    String descriptor = '(' + parameters + ')' + descriptor(op.result(operand));
    return Optional.of(new Method(owner(op, operand), name(op, operand), descriptor));
  }

  /** Whether the Javadoc leaves the last bit to the JVM, so that no device can be sure to match. */
  public static boolean isInexact(Op op) {
    return INEXACT.contains(op);
  }

  /** Whether it is one of {@code StrictMath}'s functions, which only the JDK's code defines. */
  public static boolean isStrict(Op op) {
    return STRICT.contains(op);
  }

  /** Whether a kernel may compute it. Threads call the JDK, so they may compute everything. */
  public static boolean runsOnDevice(Op op, Kind operand, MathMode mode) {
    return op.accepts(operand)
        && !STRICT.contains(op)
        && (mode != MathMode.EXACT || !isInexact(op));
  }

  /** The name for messages, such as {@code Math.sin}. */
  public static String javaName(Op op) {
    Kind kind = op.accepts(Kind.DOUBLE) ? Kind.DOUBLE : Kind.LONG;
    return method(op, kind)
        .map(m -> m.owner().substring(m.owner().lastIndexOf('/') + 1) + '.' + m.name())
        .orElse(op.name().toLowerCase(Locale.ROOT));
  }

  private static Map<String, Op> byMethod() {
    Map<String, Op> table = new HashMap<>();
    for (Op op : Op.values()) {
      for (Kind kind : Kind.values()) {
        Method method = method(op, kind).orElse(null);
        if (method == null) {
          continue;
        }
        String signature = '.' + method.name() + method.descriptor();
        table.put(method.owner() + signature, op);
        // StrictMath.copySign takes the sign of every NaN as positive, and Math's does not.
        if (method.owner().equals(MATH) && !isInexact(op) && op != Op.COPY_SIGN) {
          table.put(STRICT_MATH + signature, op);
        }
      }
    }
    return table;
  }

  private static String owner(Op op, Kind operand) {
    boolean wide = operand.slots() == 2;
    return switch (op) {
      case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS ->
          wide ? "java/lang/Long" : "java/lang/Integer";
      case TO_BITS, FROM_BITS, FROM_HALF -> wide ? "java/lang/Double" : "java/lang/Float";
      default -> STRICT.contains(op) ? STRICT_MATH : MATH;
    };
  }

  private static String name(Op op, Kind operand) {
    return switch (op) {
      case FLOOR_DIV -> "floorDiv";
      case FLOOR_MOD -> "floorMod";
      case COPY_SIGN -> "copySign";
      case IEEE_REMAINDER -> "IEEEremainder";
      case MULTIPLY_HIGH -> "multiplyHigh";
      case BIT_COUNT -> "bitCount";
      case LEADING_ZEROS -> "numberOfLeadingZeros";
      case TRAILING_ZEROS -> "numberOfTrailingZeros";
      case TO_BITS -> operand == Kind.FLOAT ? "floatToRawIntBits" : "doubleToRawLongBits";
      case FROM_HALF -> "float16ToFloat";
      case FROM_BITS -> operand == Kind.INT ? "intBitsToFloat" : "longBitsToDouble";
      default -> op.name().replace("STRICT_", "").toLowerCase(Locale.ROOT);
    };
  }

  private static String descriptor(Kind kind) {
    return switch (kind) {
      case LONG -> "J";
      case FLOAT -> "F";
      case DOUBLE -> "D";
      default -> "I";
    };
  }
}
