package dev.updraft.codegen.operators;

import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import dev.updraft.ir.Intrinsics;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.util.Locale;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/**
 * Operators as bytecode. The code has no jumps and needs no locals; the class that holds it must be
 * able to see {@link TotalOperators}.
 */
public final class JvmOperators {
  private JvmOperators() {}

  /** A truth value is an int that is 0 or 1. */
  public static Type type(Kind kind) {
    return switch (kind) {
      case BOOL, INT -> Type.INT_TYPE;
      case LONG -> Type.LONG_TYPE;
      case FLOAT -> Type.FLOAT_TYPE;
      case DOUBLE -> Type.DOUBLE_TYPE;
      case REF -> Type.getType(Object.class);
    };
  }

  /**
   * Replaces the operands on the stack with the result.
   *
   * @param kind the kind of the first operand
   */
  public static void emit(MethodVisitor code, Op op, Kind kind) {
    if (!op.accepts(kind)) {
      throw new IllegalArgumentException(op + " of " + kind);
    }
    if (op.throwsOnZero(kind)) {
      callTotal(code, op, kind);
      return;
    }
    InstructionAdapter out = new InstructionAdapter(code);
    Type type = type(kind);
    switch (op) {
      case ADD -> out.add(type);
      case SUB -> out.sub(type);
      case MUL -> out.mul(type);
      case DIV -> out.div(type);
      case REM -> out.rem(type);
      case NEG -> out.neg(type);
      case SHL -> out.shl(type);
      case SHR -> out.shr(type);
      case USHR -> out.ushr(type);
      case AND -> out.and(type);
      case OR -> out.or(type);
      case XOR -> out.xor(type);
      case NOT -> {
        out.iconst(1);
        out.xor(type);
      }
      case EQ, LT, LE -> callTotal(code, op, kind);
      case CMPL, CMPG -> compare(out, op, kind);
      case TO_INT, TO_LONG, TO_FLOAT, TO_DOUBLE -> out.cast(type, type(op.result(kind)));
      case TO_BYTE -> code.visitInsn(Opcodes.I2B);
      case TO_CHAR -> code.visitInsn(Opcodes.I2C);
      case TO_SHORT -> code.visitInsn(Opcodes.I2S);
      default -> {
        Intrinsics.Method method = Intrinsics.method(op, kind).orElseThrow();
        out.invokestatic(method.owner(), method.name(), method.descriptor(), false);
      }
    }
  }

  private static void compare(InstructionAdapter out, Op op, Kind kind) {
    if (kind == Kind.INT) {
      out.invokestatic("java/lang/Integer", "compare", "(II)I", false);
    } else if (kind == Kind.LONG) {
      out.lcmp();
    } else if (op == Op.CMPL) {
      out.cmpl(type(kind));
    } else {
      out.cmpg(type(kind));
    }
  }

  private static void callTotal(MethodVisitor code, Op op, Kind kind) {
    String name = op.name().toLowerCase(Locale.ROOT).replace("_d", "D").replace("_m", "M");
    String descriptor = Type.getMethodDescriptor(type(op.result(kind)), type(kind), type(kind));
    code.visitMethodInsn(
        INVOKESTATIC, Type.getInternalName(TotalOperators.class), name, descriptor, false);
  }
}
